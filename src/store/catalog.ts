// The threads of both homes, by last update: the index, corrected by what has changed since it was taken.
import { existsSync } from "node:fs";
import type { Homes } from "../config/config.ts";
import { DamagedIndex, IndexFile, removeIndex, writeIndex } from "./index-file.ts";
import type { RolloutFile } from "./rollout-files.ts";
import { type DatedFile, type Head, readHead } from "./rollout-head.ts";
import { type Survey, survey } from "./survey.ts";

/** Past either, a new index is taken. So a few threads have none at all. */
const MAX_CHANGED = 50;
const MAX_EFFORT = 500;

type Dated = Pick<DatedFile, "id" | "updatedAt">;

function newestFirst(a: Dated, b: Dated): number {
  return b.updatedAt - a.updatedAt || Number(b.id > a.id) - Number(b.id < a.id);
}

/**
 * Reads only as far as the caller asks. `mentioning`, an id or a real folder, lets it pass over most heads that lack
 * it. A head can outlive its file, so check those that you keep.
 */
export function* heads(homes: Homes, mentioning?: string): Generator<Head> {
  const index = IndexFile.open(homes);
  let last: Head | undefined;
  try {
    for (last of currentHeads(homes, index, mentioning)) yield last;
  } catch (error) {
    if (!(error instanceof DamagedIndex)) throw error;
    for (const head of currentHeads(homes, undefined)) if (!last || newestFirst(last, head) < 0) yield head;
  } finally {
    index?.close();
  }
}

/** Takes a new index if there is one, so that it keeps nothing of a deleted thread. */
export function renewIndex(homes: Homes): void {
  const index = IndexFile.open(homes);
  try {
    removeIndex(homes);
    if (index) takeIndex(homes, survey(homes, index.facts), index);
  } catch (error) {
    if (!(error instanceof DamagedIndex)) throw error;
  } finally {
    index?.close();
  }
}

function* currentHeads(homes: Homes, index: IndexFile | undefined, mentioning?: string): Generator<Head> {
  const found = survey(homes, index?.facts);
  const ownFiles = [...(index?.facts.copies ?? []), ...found.changed.filter(({ isOwn }) => isOwn)];
  const ownPaths = new Map(ownFiles.map(({ id, path }) => [id, path]));
  const isBehind = found.changed.length > MAX_CHANGED || found.effort > MAX_EFFORT;
  const isSweep = index !== undefined && found.sweptAt !== index.facts.sweptAt;
  const all =
    isBehind || isSweep
      ? takeIndex(homes, found, index)
      : merge(homes, found.changed, index?.heads(mentioning));
  for (const copy of Array.isArray(all) ? copiesAmong(all) : []) ownPaths.set(copy.id, copy.path);

  // Tiro's copy of a Codex thread hides the original.
  for (const head of all) {
    const copy = head.isOwn ? undefined : ownPaths.get(head.id);
    if (copy === undefined || !existsSync(copy)) yield head;
  }
}

function* merge(homes: Homes, changed: readonly DatedFile[], indexed: Iterable<Head> = []): Generator<Head> {
  const changedPaths = new Set(changed.map(({ path }) => path));
  const waiting = changed.toSorted(newestFirst).reverse();
  for (const head of indexed) {
    if (changedPaths.has(head.path)) continue;
    for (let next = waiting.at(-1); next && newestFirst(next, head) <= 0; next = waiting.at(-1)) {
      waiting.pop();
      yield readHead(next, homes);
    }
    yield head;
  }
  for (const file of waiting.reverse()) yield readHead(file, homes);
}

/** It needs no lock: each index is true of its own moment, whichever is written last. */
function takeIndex(homes: Homes, found: Survey, former: IndexFile | undefined): Head[] {
  const { takenAt, sweptAt, folders, openIds, changed } = found;
  const all = [...merge(homes, changed, former?.heads())].filter(({ path }) => existsSync(path));
  const open = all.filter(({ id, isOwn }) => isOwn && openIds.has(id)).map(fileOf);
  writeIndex(homes, { takenAt, sweptAt, folders, open, copies: copiesAmong(all) }, all);
  return all;
}

function copiesAmong(all: readonly Head[]): RolloutFile[] {
  const codexIds = new Set(all.filter(({ isOwn }) => !isOwn).map(({ id }) => id));
  return all.filter(({ id, isOwn }) => isOwn && codexIds.has(id)).map(fileOf);
}

function fileOf({ id, path, isOwn }: RolloutFile): RolloutFile {
  return { id, path, isOwn };
}
