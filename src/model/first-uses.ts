import { type HistoryEntry, isCall } from "../protocol/history.ts";
import { hashedCallId } from "./portable.ts";
import type { Place } from "./request-body.ts";

/** Finds the ids that a history uses twice, with no search. It must be asked about the entries in their order. */
export class FirstUses {
  readonly #idOf: (entry: HistoryEntry) => unknown;
  readonly #indexes = new Map<unknown, number>();

  constructor(idOf: (entry: HistoryEntry) => unknown) {
    this.#idOf = idOf;
  }

  /** Whether the entry at `offset` in a round has the id of an earlier one. */
  isReused({ history, start }: Place, offset: number): boolean {
    const idAt = (index: number): unknown => history[index] && this.#idOf(history[index]);
    const index = start + offset;
    const id = idAt(index);
    if (id === undefined) return false;
    const first = this.#indexes.get(id) ?? index;
    // The history may have been rewound or compacted since.
    if (first < index && idAt(first) === id) return true;
    this.#indexes.set(id, index);
    return false;
  }
}

/** Some servers number their calls afresh in each response, and others refuse an id that is used twice. */
export class CallIds {
  readonly #uses = new FirstUses((entry) => (isCall(entry) ? entry.call_id : undefined));

  /** The id to send for the call at `offset` in a round, whose own is `id`. */
  unique(id: string, place: Place, offset: number): string {
    return this.#uses.isReused(place, offset) ? hashedCallId(`${id} at ${place.start + offset}`) : id;
  }
}
