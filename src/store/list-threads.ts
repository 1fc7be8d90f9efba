import { existsSync } from "node:fs";
import { setImmediate as letOthersRun } from "node:timers/promises";
import { TiroError } from "../base/errors.ts";
import { realPath } from "../base/paths.ts";
import type { Homes } from "../config/config.ts";
import type { ThreadFilter, ThreadPage, ThreadSummary } from "../protocol/stored-threads.ts";
import { heads } from "./catalog.ts";
import { Labels } from "./labels.ts";
import type { RolloutFile } from "./rollout-files.ts";
import { type Head, readHead } from "./rollout-head.ts";
import { wordsMissingFrom, wordsMissingFromMessages, wordsOf } from "./search.ts";
import { dated } from "./survey.ts";

const DEFAULT_LIMIT = 25;

/** A place in the order of a list. A cursor is one, so a page follows on even if threads come and go. */
interface Place {
  readonly time: number;
  readonly id: string;
}

/** For whoever follows a long search, and may give it up. */
export interface Follower {
  readonly signal: AbortSignal;
  onFound(thread: ThreadSummary): void;
}

export async function listThreads(
  homes: Homes,
  filter: ThreadFilter,
  follower?: Follower,
): Promise<ThreadPage> {
  const { limit = DEFAULT_LIMIT } = filter;
  const labels = new Labels(homes);
  const standing = filter.archived ? "archived" : "active";
  const isFound = searcher(homes, labels, filter);
  const page: Head[] = [];
  for (const head of candidates(homes, filter)) {
    const fits = labels.standingOf(head) === standing && (await isFound(head)) && existsSync(head.path);
    follower?.signal.throwIfAborted();
    if (!fits) continue;
    if (page.push(head) > limit) break;
    follower?.onFound(summaryOf(head, labels));
  }
  const last = page.length > limit ? page[limit - 1] : undefined;
  return {
    threads: page.slice(0, limit).map((head) => summaryOf(head, labels)),
    nextCursor: last ? `${placeOf(last, filter).time}_${last.id}` : null,
  };
}

export function describeThread(homes: Homes, file: RolloutFile): ThreadSummary {
  return summaryOf(headOf(homes, file), new Labels(homes));
}

export function headOf(homes: Homes, file: RolloutFile): Head {
  const [present] = dated([file], 0);
  if (!present) throw new TiroError(`Thread ${file.id} has just been moved or deleted. Try again.`);
  return readHead(present, homes);
}

function searcher(homes: Homes, labels: Labels, filter: ThreadFilter): (head: Head) => Promise<boolean> {
  const words = wordsOf(filter.search ?? "");
  return async (head) => {
    if (words.length === 0) return true;
    const missing = wordsMissingFrom(`${labels.nameOf(head.id) ?? ""}\n${head.preview}`, words);
    if (missing.length === 0 || !filter.searchesContent) return missing.length === 0;
    await letOthersRun();
    return wordsMissingFromMessages(head, homes, missing).length === 0;
  };
}

function* candidates(homes: Homes, filter: ThreadFilter): Generator<Head> {
  const folders = filter.cwds?.map((cwd) => realPath(cwd));
  const after = filter.cursor === undefined ? undefined : parseCursor(filter.cursor);
  const direction = filter.oldestFirst ? 1 : -1;
  const compare = (a: Place, b: Place): number =>
    direction * (a.time - b.time || Number(a.id > b.id) - Number(a.id < b.id));

  const newest = heads(homes, folders?.length === 1 ? folders[0] : undefined);
  const needsSorting = filter.oldestFirst || filter.sortBy === "createdAt";
  const ordered = needsSorting
    ? [...newest].sort((a, b) => compare(placeOf(a, filter), placeOf(b, filter)))
    : newest;
  for (const head of ordered) {
    const passes =
      allows(folders, head.realCwd) &&
      allows(filter.modelProviders, head.modelProvider) &&
      allows(filter.sources, head.source) &&
      isAskedFor(head, filter);
    if (passes && (!after || compare(after, placeOf(head, filter)) < 0)) yield head;
  }
}

function isAskedFor(head: Head, { ids, excludedIds, parentIds }: ThreadFilter): boolean {
  if (excludedIds?.includes(head.id) || ids?.includes(head.id) === false) return false;
  return parentIds ? parentIds.some((id) => id === head.parentThreadId) : head.isListed;
}

/** An empty list allows everything. */
function allows(values: readonly (string | null)[] | undefined, value: string | null): boolean {
  return !values?.length || values.includes(value);
}

function placeOf(head: Head, { sortBy = "updatedAt" }: ThreadFilter): Place {
  return { time: head[sortBy], id: head.id };
}

function parseCursor(cursor: string): Place {
  const [, time, id] = /^(-?\d+)_([0-9a-f-]{36})$/.exec(cursor) ?? [];
  if (id === undefined)
    throw new TiroError(`"${cursor}" is not a cursor. Use the one that the page before gave.`);
  return { time: Number(time), id };
}

function summaryOf(head: Head, labels: Labels): ThreadSummary {
  const { realCwd, format, isListed, ...shown } = head;
  return { ...shown, name: labels.nameOf(head.id), isArchived: labels.standingOf(head) === "archived" };
}
