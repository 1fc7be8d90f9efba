// How far the user has read each thread, as the app server's clients keep track of it.
import * as v from "valibot";
import { uuidV7 } from "../../base/ids.ts";
import { RecordFolder } from "./record-folder.ts";

const ReadStateSchema = v.object({
  /** Null once all of it is read. */
  firstUnread: v.nullable(
    v.variant("type", [
      v.object({ type: v.literal("threadStart") }),
      v.object({ type: v.literal("turn"), turnId: v.string() }),
    ]),
  ),
  /** New at each change, so that nobody marks as read what they have not seen. */
  revision: v.string(),
});

export type ReadState = v.InferOutput<typeof ReadStateSchema>;

export class ReadStates {
  readonly #records: RecordFolder<ReadState>;

  constructor(home: string) {
    this.#records = new RecordFolder(home, "read", ReadStateSchema);
  }

  /** A thread of which nothing is recorded counts as read. */
  of(threadId: string): ReadState {
    return this.#records.get(threadId) ?? { firstUnread: null, revision: threadId };
  }

  mark(threadId: string, firstUnread: ReadState["firstUnread"]): ReadState {
    const state = { firstUnread, revision: uuidV7() };
    this.#records.set(threadId, state);
    return state;
  }

  forget(threadId: string): void {
    this.#records.remove(threadId);
  }
}
