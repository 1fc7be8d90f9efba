// Where rollouts lie in the two homes.
import { existsSync, readdirSync, statSync, utimesSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { isMissing } from "../base/errors.ts";
import type { Homes } from "../config/config.ts";

const ROLLOUT_NAME = /^(rollout-.*([0-9a-f-]{36})\.jsonl)(\.zst)?$/;
export const INDEX_NAME = "thread-index.jsonl";
const ARCHIVE = "archived_sessions";
const DAY_MS = 86_400_000;
/** Year, month and day. */
const DATE_DEPTH = 3;

export interface RolloutFile {
  readonly id: string;
  readonly path: string;
  /** False for a thread in Codex's home. */
  readonly isOwn: boolean;
}

export interface RolloutFolder {
  readonly path: string;
  readonly isOwn: boolean;
}

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
}

/** Every folder that can hold rollouts, Tiro's first. */
export function rolloutFolders(homes: Homes): RolloutFolder[] {
  const own = foldersOf(homes.tiro, true);
  return homes.codex === homes.tiro ? own : [...own, ...foldersOf(homes.codex, false)];
}

export function foldersOf(home: string, isOwn: boolean): RolloutFolder[] {
  const paths = [...datedFolders(join(home, "sessions"), DATE_DEPTH), join(home, ARCHIVE)];
  return paths.map((path) => ({ path, isOwn }));
}

function datedFolders(folder: string, depth: number): string[] {
  const names = depth === 0 ? [] : namesIn(folder).filter((name) => /^\d+$/.test(name));
  return [folder, ...names.flatMap((name) => datedFolders(folder + sep + name, depth - 1))];
}

export function filesIn({ path, isOwn }: RolloutFolder): RolloutFile[] {
  const names = new Set(namesIn(path));
  return [...names].flatMap((name) => {
    const [, plainName = "", id, isCompressed] = ROLLOUT_NAME.exec(name) ?? [];
    // Tiro appends to its own. And while Codex packs or unpacks one, the plain file is the whole one.
    if (!id || (isCompressed && (isOwn || names.has(plainName)))) return [];
    return [{ id, path: path + sep + name, isOwn }];
  });
}

/** Looks first in the days around the time that the id holds, since Codex names its folders in local time. */
export function searchHome(home: string, isOwn: boolean, id: string): RolloutFile | undefined {
  const inFolders = (folders: readonly RolloutFolder[]): RolloutFile | undefined => {
    for (const folder of folders) {
      const file = filesIn(folder).find((candidate) => candidate.id === id);
      if (file) return file;
    }
    return undefined;
  };
  const days = [0, -DAY_MS, DAY_MS].map((shift) => dirname(pathAt(home, id, timeOf(id) + shift)));
  return inFolders(days.map((path) => ({ path, isOwn }))) ?? inFolders(foldersOf(home, isOwn));
}

/** Tiro names a rollout after its id alone, so that finding it takes no search. */
export function activePath(home: string, id: string): string {
  return pathAt(home, id, timeOf(id));
}

export function archivedPath(home: string, id: string): string {
  return join(home, ARCHIVE, basename(activePath(home, id)));
}

export function ownFileInPlace(home: string, id: string): RolloutFile | undefined {
  const path = [activePath(home, id), archivedPath(home, id)].find((candidate) => existsSync(candidate));
  return path === undefined ? undefined : { id, path, isOwn: true };
}

/** Makes a rollout count as updated just before another. File times are coarse, so a copy can tie with its source. */
export function dateBefore(path: string, later: string): void {
  utimesSync(path, new Date(), new Date(statSync(later).mtimeMs - 2));
}

export function liesInArchive(path: string): boolean {
  return basename(dirname(path)) === ARCHIVE;
}

/** When a UUID of version 7 was made. Other ids hold no time, and count as made in 1970. */
export function timeOf(id: string): number {
  return /^[0-7][0-9a-f]{7}-[0-9a-f]{4}-7/.test(id)
    ? Number.parseInt(id.slice(0, 13).replace("-", ""), 16)
    : 0;
}

function pathAt(home: string, id: string, time: number): string {
  const [day = "", clock = ""] = new Date(time).toISOString().split(/[T.]/);
  return join(
    home,
    "sessions",
    ...day.split("-"),
    `rollout-${day}T${clock.replaceAll(":", "-")}-${id}.jsonl`,
  );
}
