import { TiroError } from "../../base/errors.ts";
import type { Redact } from "../../base/redact.ts";
import { HANDBOOK, isConsolidated, SUMMARY } from "./folder.ts";
import type { MemorySettings } from "./settings.ts";
import { pick, type ReadTree, type Tree } from "./tree.ts";

const V2_HEADINGS = ["## User Profile", "## User preferences", "## General Tips", "## What's in Memory"];
const V2_MAX_BYTES = 10_000;
const MAX_FILES = 200;

/** The agent's own files, redacted. Whatever else it made or changed is left behind. Throws if they are not valid. */
export function acceptResult(staged: ReadTree, layout: MemorySettings["version"], redact: Redact): Tree {
  const files = new Map([...pick(staged.files, isConsolidated)].map(([path, text]) => [path, redact(text)]));
  const problem = problemWith({ ...staged, files }, layout);
  if (problem) throw new TiroError(`the agent's result was not valid: ${problem}`);
  return files;
}

function problemWith({ files, refused }: ReadTree, layout: MemorySettings["version"]): string | undefined {
  if (refused.length > 0) return `${refused[0]} is a link, a special file or too large`;
  if (files.size > MAX_FILES) return `it has more than ${MAX_FILES} files`;
  const summary = files.get(SUMMARY) ?? "";
  const lines = summary.split("\n").map((line) => line.trim());
  if (lines[0] !== "v1") return `${SUMMARY} does not start with the line v1`;
  if (layout === "v1") return files.has(HANDBOOK) ? undefined : `${HANDBOOK} is missing`;

  if (Buffer.byteLength(summary) >= V2_MAX_BYTES) return `${SUMMARY} is not under ${V2_MAX_BYTES} bytes`;
  const missing = V2_HEADINGS.find((heading) => !lines.includes(heading));
  return missing && `${SUMMARY} lacks the heading ${missing}`;
}
