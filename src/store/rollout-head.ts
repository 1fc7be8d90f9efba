// What a list shows of a thread, read from the start of its rollout.
import * as v from "valibot";
import { errorCode } from "../base/errors.ts";
import { realPath } from "../base/paths.ts";
import type { Homes } from "../config/config.ts";
import { fileLines } from "./file-lines.ts";
import { requestIn, shownItem, textOfInput } from "./line-items.ts";
import { type RolloutFile, searchHome, timeOf } from "./rollout-files.ts";
import { MAX_FORK_DEPTH, type SessionMeta } from "./rollout-format.ts";
import { metaOf, parseLine } from "./rollout-reader.ts";

const MAX_PREVIEW_LENGTH = 300;
const MAX_HEAD_LINES = 200;

export interface DatedFile extends RolloutFile {
  readonly updatedAt: number;
}

const maybeText = v.nullable(v.string());

export const HeadSchema = v.object({
  id: v.string(),
  path: v.string(),
  isOwn: v.boolean(),
  updatedAt: v.number(),
  createdAt: v.number(),
  cwd: v.string(),
  realCwd: v.string(),
  preview: v.string(),
  modelProvider: maybeText,
  source: v.string(),
  version: maybeText,
  forkedFromId: maybeText,
  parentThreadId: maybeText,
  format: v.optional(v.number()),
  /** False for a sub-agent, an unreadable file, and a thread in which nothing was said. */
  isListed: v.boolean(),
});

export type Head = v.InferOutput<typeof HeadSchema>;

const SpawnSchema = v.object({
  subagent: v.object({ thread_spawn: v.object({ parent_thread_id: v.string() }) }),
});

interface Start {
  meta?: SessionMeta;
  /** Undefined if nothing was said. */
  request?: string;
}

export function readHead({ id, path, isOwn, updatedAt }: DatedFile, homes: Homes): Head {
  const { meta, request } = readStart(path, homes, 0);
  const isSubAgent = v.is(v.object({ subagent: v.unknown() }), meta?.source);
  return {
    id,
    path,
    isOwn,
    updatedAt,
    createdAt: Date.parse(textOrNull(meta?.timestamp) ?? "") || timeOf(id) || updatedAt,
    cwd: meta?.cwd ?? "",
    realCwd: meta ? realPath(meta.cwd) : "",
    preview: startOf(request ?? ""),
    modelProvider: textOrNull(meta?.model_provider),
    source: isSubAgent ? "subagent" : (textOrNull(meta?.source) ?? "unknown"),
    version: textOrNull(meta?.cli_version),
    forkedFromId: textOrNull(meta?.forked_from_id),
    parentThreadId: v.is(SpawnSchema, meta?.source)
      ? meta.source.subagent.thread_spawn.parent_thread_id
      : null,
    format: meta?.tiro_format,
    isListed: meta !== undefined && request !== undefined && !isSubAgent,
  };
}

function readStart(path: string, homes: Homes, depth: number): Start {
  let start: Start = {};
  try {
    start = readOwnStart(path);
  } catch (error) {
    // One unreadable file must not hide the other threads. Opening it tells what is wrong.
    if (!errorCode(error)) throw error;
  }
  const parentId = start.meta?.history_base?.thread_id;
  const parent = parentId && depth < MAX_FORK_DEPTH && searchHome(homes.codex, false, parentId);
  if (!parent) return start;
  return { ...start, request: readStart(parent.path, homes, depth + 1).request ?? start.request };
}

/** The message as it was shown is surest. The model's copy of it serves where there is none. */
function readOwnStart(path: string): Start {
  const start: Start = {};
  let count = 0;
  for (const { text } of fileLines(path)) {
    const line = parseLine(text);
    if (++count > MAX_HEAD_LINES) break;
    if (!line) continue;
    start.meta ??= metaOf(line);
    const item = shownItem(line);
    if (item?.type === "userMessage") return { ...start, request: textOfInput(item.content) };
    if (line.type !== "response_item") continue;
    if (start.request && line.payload.role !== "user") break;
    start.request ||= textOfInput(requestIn(line) ?? []);
  }
  return start;
}

function startOf(text: string): string {
  return Array.from(text.trim().slice(0, 2 * MAX_PREVIEW_LENGTH))
    .slice(0, MAX_PREVIEW_LENGTH)
    .join("");
}

function textOrNull(value: unknown): string | null {
  return typeof value === "string" ? value : null;
}
