// Finds the rollouts that have changed since the index was taken, without looking at the others.
// A writer locks its thread and then changes the rollout's folder: it creates the file, or touches the folder. So a
// write after `takenAt` is either by a thread that the index names as open, or in a folder that has changed since.
import { type Stats, statSync } from "node:fs";
import { join } from "node:path";
import type { Homes } from "../config/config.ts";
import { type IndexFacts, TIME_STEP_MS } from "./index-file.ts";
import { filesIn, namesIn, type RolloutFile, rolloutFolders } from "./rollout-files.ts";
import type { DatedFile } from "./rollout-head.ts";
import { openThreadIds } from "./thread-lock.ts";

/** Catches what no folder tells of, such as a rollout that was edited in place. */
const SWEEP_INTERVAL_MS = 86_400_000;
/** Codex appends to an old rollout without a sign in its folder, but never without writing to one of these. */
const CODEX_ACTIVITY = /^(state_\d+\.sqlite(-wal)?|history\.jsonl|thread-writer-locks)$/;

export interface Survey {
  readonly takenAt: number;
  readonly sweptAt: number;
  readonly folders: string[];
  readonly openIds: ReadonlySet<string>;
  readonly changed: readonly DatedFile[];
  /** How many files had to be looked at. */
  readonly effort: number;
}

/** With no index, every file counts as changed. */
export function survey(homes: Homes, index: IndexFacts | undefined): Survey {
  const takenAt = Date.now() - TIME_STEP_MS;
  const openIds = openThreadIds(homes.tiro);
  const since = index?.takenAt ?? 0;
  const sweeps = !index || takenAt - index.sweptAt > SWEEP_INTERVAL_MS;
  const codexHasRun = hasCodexRun(homes.codex, since);
  const known = new Set(index?.folders);
  const folders = rolloutFolders(homes);

  const changed = new Map(dated(index?.open ?? [], 0).map((file) => [file.path, file]));
  let effort = 0;
  for (const folder of folders) {
    const isNew = !known.has(folder.path);
    const mustLook = isNew || sweeps || (codexHasRun && !folder.isOwn) || hasChanged(folder.path, since);
    const files = mustLook ? filesIn(folder) : [];
    effort += files.length;
    for (const file of dated(files, isNew ? 0 : since)) changed.set(file.path, file);
  }
  return {
    takenAt,
    sweptAt: sweeps ? takenAt : index.sweptAt,
    folders: folders.map(({ path }) => path),
    openIds,
    changed: [...changed.values()],
    effort,
  };
}

/** Those of the files that exist and have changed since that time. */
export function dated(files: readonly RolloutFile[], since: number): DatedFile[] {
  return files.flatMap(({ id, path, isOwn }) => {
    const stats = statsOf(path);
    return stats && stats.ctimeMs >= since ? [{ id, path, isOwn, updatedAt: Math.floor(stats.mtimeMs) }] : [];
  });
}

function hasCodexRun(home: string, since: number): boolean {
  return namesIn(home).some((name) => CODEX_ACTIVITY.test(name) && hasChanged(join(home, name), since));
}

function hasChanged(path: string, since: number): boolean {
  return (statsOf(path)?.ctimeMs ?? 0) >= since;
}

/** One file that cannot be reached, such as a link that loops, must not hide the other threads. */
function statsOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
