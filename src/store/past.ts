// Reads all that a thread holds, with the lines that a fork by Codex leaves in its parent.
import { statSync } from "node:fs";
import { TiroError } from "../base/errors.ts";
import type { Homes } from "../config/config.ts";
import { type RolloutFile, searchHome } from "./rollout-files.ts";
import { MAX_FORK_DEPTH, type SessionMeta, type StoredLine } from "./rollout-format.ts";
import { type Need, readRollout } from "./rollout-reader.ts";

export interface Past {
  readonly meta: SessionMeta | undefined;
  readonly lines: readonly StoredLine[];
}

export function readPast(
  thread: RolloutFile,
  homes: Homes,
  warnings: string[],
  need: Need = "all",
  depth = 0,
): Past {
  const rollout = readRollout(thread.path, need);
  const { meta, lines } = rollout;
  warnings.push(...rollout.warnings);
  if (meta.tiro_copied_bytes !== undefined && sizeInCodexHome(meta.id, homes) > meta.tiro_copied_bytes) {
    warnings.push("Codex has added to this thread since Tiro copied it. Those turns are not in the copy.");
  }
  const base = meta.history_base;
  if (!base) return { meta, lines };

  // The pointer counts the lines of Codex's own file, not those of a copy.
  const parent = depth < MAX_FORK_DEPTH && searchHome(homes.codex, false, base.thread_id);
  if (!parent) {
    throw new TiroError(`${thread.path} continues thread ${base.thread_id}, which is not in ${homes.codex}.`);
  }
  const inherited = readPast(parent, homes, warnings, need, depth + 1).lines;
  const beforeFork = inherited.filter((line) => !(Number(line.ordinal) >= base.end_ordinal_exclusive));
  return { meta, lines: [...beforeFork, ...lines] };
}

export function sizeInCodexHome(id: string, homes: Homes): number {
  const original = searchHome(homes.codex, false, id);
  return original ? statSync(original.path).size : 0;
}
