// Names, archives and deletes threads. Codex's home is only read, so its threads get a label in Tiro's.
import { existsSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { TiroError } from "../base/errors.ts";
import { isUuid } from "../base/ids.ts";
import { makePrivateFolder } from "../base/private-files.ts";
import type { Homes } from "../config/config.ts";
import type { ThreadQuery } from "../protocol/requests.ts";
import type { ThreadSummary } from "../protocol/stored-threads.ts";
import { heads, renewIndex } from "./catalog.ts";
import { forgetDetails } from "./details/forget.ts";
import { type FoundThread, findThread } from "./find-thread.ts";
import { Labels, type Standing } from "./labels.ts";
import { describeThread, headOf } from "./list-threads.ts";
import { activePath, archivedPath, searchHome } from "./rollout-files.ts";
import { checkFormat } from "./rollout-reader.ts";
import { SavedOutput } from "./saved-output.ts";
import { lockThread } from "./thread-lock.ts";
import { underHome } from "./under-home.ts";
import { imagesIn, removeUnusedImages } from "./unused-images.ts";

const MAX_NAME_LENGTH = 200;

export async function nameThread(homes: Homes, query: ThreadQuery, given: string): Promise<ThreadSummary> {
  const name = given.trim().replace(/\s+/g, " ");
  if (name === "" || name.length > MAX_NAME_LENGTH)
    throw new TiroError(`A thread's name must have 1 to ${MAX_NAME_LENGTH} characters.`);
  if (isUuid(name)) throw new TiroError("A thread's name cannot have the form of an id. Choose another.");
  const thread = await findThread(homes, query);
  await underHome(homes.tiro, () => new Labels(homes).set(thread.id, "name", name));
  return describeThread(homes, thread);
}

export function archiveThread(homes: Homes, query: ThreadQuery): Promise<ThreadSummary> {
  return whileLocked(homes, query, "active", (thread) => {
    if (thread.isArchived) throw new TiroError(`Thread ${thread.id} is already archived.`);
    return shelve(homes, thread, "archived", archivedPath(homes.tiro, thread.id));
  });
}

export function unarchiveThread(homes: Homes, query: ThreadQuery): Promise<ThreadSummary> {
  return whileLocked(homes, query, "archived", (thread) => {
    if (!thread.isArchived)
      throw new TiroError(
        `Thread ${thread.id} is not archived. \`tiro threads --archived\` lists those that are.`,
      );
    return shelve(homes, thread, "active", activePath(homes.tiro, thread.id));
  });
}

export function deleteThread(homes: Homes, query: ThreadQuery): Promise<ThreadSummary> {
  return whileLocked(homes, query, "active", async (thread) => {
    const summary = describeThread(homes, thread);
    const labels = new Labels(homes);
    const hadImages = thread.isOwn && (await imagesIn(thread.path)).length > 0;
    // First, so that the original does not come back from behind its copy.
    if (searchHome(homes.codex, false, thread.id) && homes.codex !== homes.tiro)
      labels.set(thread.id, "standing", "deleted");
    if (thread.isOwn) rmSync(thread.path);
    labels.remove(thread.id, "name");
    forgetDetails(homes.tiro, thread.id);
    new SavedOutput(homes.tiro, thread.id).discard();
    if (thread.isOwn) renewIndex(homes);
    if (hadImages) await removeUnusedImages(homes.tiro);
    return summary;
  });
}

/** The threads of the sub-agents that a thread has started in Tiro. */
export function agentsOf(homes: Homes, id: string): string[] {
  return [...heads(homes, id)]
    .filter(({ parentThreadId, isOwn, path }) => parentThreadId === id && isOwn && existsSync(path))
    .map((head) => head.id);
}

function shelve(homes: Homes, thread: FoundThread, standing: Standing, path: string): ThreadSummary {
  if (!thread.isOwn) {
    new Labels(homes).set(thread.id, "standing", standing);
    return describeThread(homes, thread);
  }
  makePrivateFolder(dirname(path));
  renameSync(thread.path, path);
  return describeThread(homes, { ...thread, path });
}

async function whileLocked(
  homes: Homes,
  query: ThreadQuery,
  preferred: Standing,
  change: (thread: FoundThread) => ThreadSummary | Promise<ThreadSummary>,
): Promise<ThreadSummary> {
  const { id } = await findThread(homes, query, preferred);
  const lock = await underHome(homes.tiro, () => lockThread(homes.tiro, id, "Try again once that has ended"));
  try {
    const thread = await findThread(homes, { type: "named", idOrName: id });
    checkFormat(headOf(homes, thread).format, thread.path);
    return await underHome(homes.tiro, () => change(thread));
  } finally {
    lock.release();
  }
}
