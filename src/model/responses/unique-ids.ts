// A server refuses an input that has one id twice, even if the id was its own.
import { type HistoryEntry, isCall, isCallOutput } from "../../protocol/history.ts";
import { CallIds, FirstUses } from "../first-uses.ts";
import type { Place } from "../request-body.ts";

export class UniqueIds {
  readonly #callIds = new CallIds();
  readonly #itemIds = new FirstUses(itemIdOf);

  /** The round, with no id that the history has used before. */
  apply(round: readonly HistoryEntry[], place: Place): HistoryEntry[] {
    const entries = this.#withUniqueCallIds(round, place);
    const isReused = round.map((_entry, offset) => this.#itemIds.isReused(place, offset));
    if (!isReused.includes(true)) return entries;
    // An item's id is tied to that of the reasoning before it, so the whole round goes without.
    return entries.flatMap((entry, offset): HistoryEntry[] => {
      if (entry.type === "opaque") return isReused[offset] ? [] : [entry];
      return [isCallOutput(entry) ? entry : { ...entry, id: undefined }];
    });
  }

  /** Results come in the order of their calls. */
  #withUniqueCallIds(round: readonly HistoryEntry[], place: Place): HistoryEntry[] {
    const unanswered = new Map<string, string[]>();
    return round.map((entry, offset) => {
      if (!isCall(entry) && !isCallOutput(entry)) return entry;
      const waiting = unanswered.get(entry.call_id) ?? [];
      unanswered.set(entry.call_id, waiting);
      if (isCall(entry)) waiting.push(this.#callIds.unique(entry.call_id, place, offset));
      const call_id = (isCall(entry) ? waiting.at(-1) : waiting.shift()) ?? entry.call_id;
      return call_id === entry.call_id ? entry : { ...entry, call_id };
    });
  }
}

function itemIdOf(entry: HistoryEntry): unknown {
  if (entry.type === "opaque") return entry.item.id;
  return isCallOutput(entry) ? undefined : entry.id;
}
