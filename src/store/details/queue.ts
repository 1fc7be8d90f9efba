// The messages that wait for a turn of their own. Any process may add one; the thread's writer takes them.
import { type FSWatcher, watch } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { errorCode, TiroError } from "../../base/errors.ts";
import { uuidV7 } from "../../base/ids.ts";
import { makePrivateFolder } from "../../base/private-files.ts";
import type { UserInput } from "../../protocol/items.ts";
import { isItem } from "../item-schema.ts";
import { namesIn } from "../rollout-files.ts";
import { byRank, reranked, UNRANKED } from "./ranks.ts";
import { RecordFolder } from "./record-folder.ts";

const MAX_QUEUED_MESSAGES = 100;
/** All threads share one folder, so that one watch serves a server with many. */
const FOLDER = "queue";
const FILE_NAME = /^([^.]+)\.([^.]+)\.json$/;

const MessageSchema = v.object({
  id: v.pipe(v.string(), v.uuid()),
  rank: v.number(),
  input: v.custom<readonly UserInput[]>((content) => isItem({ type: "userMessage", id: "", content })),
  /** What its sender calls it. */
  clientId: v.string(),
});

export type QueuedMessage = v.InferOutput<typeof MessageSchema>;

export class MessageQueue {
  readonly #folder: string;
  readonly #threadId: string;
  readonly #records: RecordFolder<QueuedMessage>;

  constructor(home: string, threadId: string) {
    this.#folder = folderIn(home);
    this.#threadId = threadId;
    this.#records = new RecordFolder(home, FOLDER, MessageSchema);
  }

  /** In no order. */
  ids(): string[] {
    return namesIn(this.#folder).flatMap((name) => {
      const [, threadId, id] = FILE_NAME.exec(name) ?? [];
      return threadId === this.#threadId && id ? [id] : [];
    });
  }

  /** The next one first. */
  list(): QueuedMessage[] {
    return this.ids()
      .flatMap((id) => this.#records.get(this.#keyOf(id)) ?? [])
      .sort(byRank);
  }

  add(input: readonly UserInput[], clientId: string): QueuedMessage {
    const waiting = this.list();
    if (waiting.length >= MAX_QUEUED_MESSAGES)
      throw new TiroError(
        `A thread's queue holds at most ${MAX_QUEUED_MESSAGES} messages. Resume the thread, so that they run.`,
      );
    const message = { id: uuidV7(), rank: UNRANKED, input, clientId };
    this.#arrange([...waiting, message]);
    return message;
  }

  named(id: string): QueuedMessage {
    const message = this.ids().includes(id) ? this.#records.get(this.#keyOf(id)) : undefined;
    if (!message)
      throw new TiroError(`queued submission not found: ${id.slice(0, 80)}. List the queue again.`);
    return message;
  }

  update(id: string, input: readonly UserInput[]): QueuedMessage {
    const message = { ...this.named(id), input };
    this.#records.set(this.#keyOf(id), message);
    return message;
  }

  reorder(ids: readonly string[]): void {
    const waiting = this.list();
    if (ids.length !== waiting.length || !waiting.every(({ id }) => ids.includes(id)))
      throw new TiroError(
        "The new order must name every queued submission exactly once. List the queue again.",
      );
    this.#arrange(waiting.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id)));
  }

  /** Returns whether it was there. */
  remove(id: string): boolean {
    const isThere = this.ids().includes(id);
    if (isThere) this.#records.remove(this.#keyOf(id));
    return isThere;
  }

  clear(): void {
    for (const id of this.ids()) this.#records.remove(this.#keyOf(id));
  }

  #arrange(ordered: readonly QueuedMessage[]): void {
    for (const message of reranked(ordered)) this.#records.set(this.#keyOf(message.id), message);
  }

  #keyOf(id: string): string {
    return `${this.#threadId}.${id}`;
  }
}

/** Tells of each change to a queue in this home, whichever process made it. Undefined if no watch can be had. */
export function watchQueues(home: string, onChange: (threadId: string) => void): FSWatcher | undefined {
  try {
    const watcher = watch(makePrivateFolder(folderIn(home)), { persistent: false }, (_event, name) => {
      const [, threadId] = FILE_NAME.exec(name ?? "") ?? [];
      if (threadId) onChange(threadId);
    });
    return watcher.on("error", () => watcher.close());
  } catch (error) {
    // A queue is still looked at whenever a turn ends.
    if (errorCode(error)) return undefined;
    throw error;
  }
}

function folderIn(home: string): string {
  return join(home, "details", FOLDER);
}
