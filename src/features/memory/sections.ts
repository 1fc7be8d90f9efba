// What the model is shown of the memory.
import { withoutClosingTag } from "../../context/frames.ts";
import { type Section, taggedSection } from "../../context/sections.ts";
import { headOf, truncateMiddle } from "../../context/truncate.ts";
import type { MemoryFolder } from "./folder.ts";
import type { MemorySettings } from "./settings.ts";
import guidance from "./use.md";

const MAX_TOKENS = 2500;
const MAX_FRAGMENT_BYTES = 8900;

/** Tiro's summary and Codex's, which share one budget. Undefined if there is neither. */
export function summariesOf(folder: MemoryFolder): string | undefined {
  const found = [
    { label: folder.path, text: folder.summary() },
    { label: `${folder.codexPath} (kept by Codex)`, text: folder.codexSummary() },
  ].flatMap(({ label, text }) => (text ? [{ label, text }] : []));
  const share = Math.floor(MAX_TOKENS / found.length);
  const parts = found.map(({ label, text }) => `Summary of ${label}:\n${truncateMiddle(text, share)}`);
  return parts.join("\n\n") || undefined;
}

export function memorySections(summaries: string | undefined, layout: MemorySettings["version"]): Section[] {
  const body = Buffer.from(summaries ? `${guidance}\n${withoutClosingTag("memory", summaries)}` : "");
  const first = layout === "v2" ? headOf(body, MAX_FRAGMENT_BYTES) : body;
  return [
    taggedSection("developer", "memory", first.toString()),
    taggedSection("developer", "memory_continued", body.subarray(first.length).toString()),
  ];
}
