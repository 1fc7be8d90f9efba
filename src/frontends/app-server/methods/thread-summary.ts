// What is known of a thread, from its rollout and, if it is loaded, from what it is doing.
import { TiroError } from "../../../base/errors.ts";
import { isUuid } from "../../../base/ids.ts";
import { VERSION } from "../../../base/version.ts";
import type { ThreadQuery } from "../../../protocol/requests.ts";
import type { StoredTurn } from "../../../protocol/stored-threads.ts";
import { NoSuchThreadError } from "../../../store/find-thread.ts";
import { ThreadLockedError } from "../../../store/thread-lock.ts";
import { SOURCE, type Summary } from "../codex/shapes.ts";
import { codexThread } from "../codex/thread.ts";
import type { LoadedThread } from "../threads/loaded-thread.ts";
import type { Services } from "./method.ts";

export interface History {
  readonly summary: Summary;
  readonly turns: readonly StoredTurn[];
}

/** A name must not pass for an id. */
export function byId(threadId: string): ThreadQuery {
  if (!isUuid(threadId)) throw new TiroError(`invalid thread id: ${JSON.stringify(threadId.slice(0, 80))}`);
  return { type: "named", idOrName: threadId };
}

/** Clients tell these two failures from others by Codex's words for them. */
export async function inCodexWords<Result>(threadId: string, work: Promise<Result>): Promise<Result> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof NoSuchThreadError) throw new TiroError(`no rollout found for thread id ${threadId}`);
    if (error instanceof ThreadLockedError)
      throw new TiroError(`thread ${threadId} already has an active writer. ${error.message}`);
    throw error;
  }
}

export function freshSummary({ id, handle, loadedAt }: LoadedThread): Summary {
  const { cwd, modelProvider, path } = handle.info;
  const origin = { source: SOURCE, version: VERSION, forkedFromId: null, parentThreadId: null };
  const times = { createdAt: loadedAt, updatedAt: loadedAt };
  return { id, name: null, preview: "", cwd, modelProvider, path, ...origin, ...times };
}

export async function readSummary(threadId: string, { engine, threads }: Services): Promise<Summary> {
  const loaded = threads.find(threadId);
  if (loaded?.handle.info.path === null) return freshSummary(loaded);
  return inCodexWords(threadId, engine.request("describeThread", { query: byId(threadId) }));
}

/** The summary of a thread that things can be kept with. */
export async function storedSummary(threadId: string, services: Services): Promise<Summary> {
  const summary = await readSummary(threadId, services);
  if (summary.path === null)
    throw new TiroError("An ephemeral thread is not stored, and nothing can be kept with it. Start another.");
  return summary;
}

export async function activeSummary(threadId: string, services: Services): Promise<Summary> {
  const summary = await storedSummary(threadId, services);
  if ("isArchived" in summary && summary.isArchived)
    throw new TiroError(`Thread ${threadId} is archived. Unarchive it first.`);
  return summary;
}

/** An ephemeral thread has no stored turns. */
export async function readHistory(threadId: string, { engine, threads }: Services): Promise<History> {
  const loaded = threads.find(threadId);
  if (loaded?.handle.info.path === null) return { summary: freshSummary(loaded), turns: [] };
  return inCodexWords(threadId, engine.request("readThread", { query: byId(threadId) }));
}

/** The rollout lacks the items that are still open, and whatever happened since it was read. */
export function turnsNow({ turns }: History, loaded: LoadedThread | undefined): readonly StoredTurn[] {
  const latest = loaded?.view.latestTurn;
  return latest ? [...turns.filter(({ id }) => id !== latest.id), latest] : turns;
}

export async function announceThread(thread: LoadedThread, services: Services): Promise<void> {
  services.broadcast("thread/started", {
    thread: codexThread(await readSummary(thread.id, services), services),
  });
}
