import { type CallEntry, isCall, isCallOutput } from "../protocol/history.ts";
import { parseHistoryEntry } from "../protocol/history-schema.ts";
import type { Item } from "../protocol/items.ts";
import { shownItem } from "./line-items.ts";
import { startedTurnId } from "./live-lines.ts";
import { readRollout, whole } from "./rollout-reader.ts";

export interface FinishedCall {
  readonly call: CallEntry;
  readonly item: Item;
}

interface OpenCall {
  /** Undefined if two open calls share the id, as they can in an older rollout. An item could then be either's. */
  readonly call: CallEntry | undefined;
  item?: Item;
}

/** The calls of a rollout's last turn whose item was reported complete, but which have no stored result. */
export function finishedCallsIn(path: string): FinishedCall[] {
  const { lines } = readRollout(path);
  const open = new Map<string, OpenCall>();
  for (const line of lines.slice(lines.findLastIndex(startedTurnId) + 1)) {
    const item = shownItem(line);
    const itsCall = item && open.get(item.id);
    if (itsCall) itsCall.item = item;

    const entry = line.type === "response_item" ? parseHistoryEntry(whole(line).payload) : undefined;
    if (entry && isCall(entry))
      open.set(entry.call_id, { call: open.has(entry.call_id) ? undefined : entry });
    if (entry && isCallOutput(entry)) open.delete(entry.call_id);
  }
  return [...open.values()].flatMap(({ call, item }) => (call && item ? [{ call, item }] : []));
}
