// A turn that ends is unread until a client says otherwise.
import { errorCode, TiroError } from "../../../base/errors.ts";
import type { Event } from "../../../protocol/events.ts";
import { type ReadState, ReadStates } from "../../../store/details/read-states.ts";
import type { LoadedThread } from "./loaded-thread.ts";
import type { Broadcast, ThreadObserver } from "./loaded-threads.ts";

export class UnreadTurns implements ThreadObserver {
  readonly #states: ReadStates;
  readonly #broadcast: Broadcast;

  constructor(home: string, broadcast: Broadcast) {
    this.#states = new ReadStates(home);
    this.#broadcast = broadcast;
  }

  onEvent({ id, handle, view }: LoadedThread, event: Event): void {
    if (event.type === "rewound" && handle.info.path !== null) {
      // Ids sort by time, and a turn that is gone cannot be read.
      this.#change(id, (first) =>
        first?.type === "turn" && first.turnId >= event.beforeTurnId ? null : first,
      );
    }
    if (event.type !== "turnCompleted" || handle.info.path === null) return;
    if (event.end.status !== "interrupted" && view.latestTurn?.task === "regular")
      this.#change(id, (first) => first ?? { type: "turn", turnId: event.turnId });
  }

  #change(threadId: string, next: (first: ReadState["firstUnread"]) => ReadState["firstUnread"]): void {
    try {
      const readState = this.#states.mark(threadId, next(this.#states.of(threadId).firstUnread));
      this.#broadcast("thread/readState/changed", { threadId, readState });
    } catch (error) {
      // The turn itself reports a home that cannot be written, and its events must go on.
      if (!(error instanceof TiroError) && !errorCode(error)) throw error;
    }
  }
}
