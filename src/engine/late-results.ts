// Results enter the history in the order of their calls, once the response has ended. A kill can come in between,
// and a model that is told "aborted" of a call that ran would run it again.
import { type HistoryEntry, isCall, isCallOutput, outputFor } from "../protocol/history.ts";
import type { Item } from "../protocol/items.ts";
import type { Journal } from "../store/journal.ts";
import type { ThreadState } from "../store/replay.ts";

/** Stores a result for each call that had finished when the thread was killed, and adds them to its state. */
export async function withLateResults(
  state: ThreadState,
  journal: Journal | undefined,
): Promise<ThreadState> {
  const openIds = openCallsAtEnd(state.history);
  if (!journal || openIds.size === 0) return state;

  const { finishedCallsIn } = await import("../store/finished-calls.ts");
  const results = finishedCallsIn(journal.path)
    .filter(({ call }) => openIds.has(call.call_id))
    .map(({ call, item }) => outputFor(call, describeEnd(item)));
  // A failed write is kept, and fails the next turn.
  for (const result of results) journal.entry(result);
  return { ...state, history: [...state.history, ...results] };
}

function openCallsAtEnd(history: readonly HistoryEntry[]): Set<string> {
  const lastSaid = history.findLastIndex((entry) => entry.type === "message" && entry.role !== "assistant");
  const ids = new Set<string>();
  for (const entry of history.slice(lastSaid + 1)) {
    if (isCall(entry)) ids.add(entry.call_id);
    else if (isCallOutput(entry)) ids.delete(entry.call_id);
  }
  return ids;
}

/** The item's output is left out, since a hook may have been about to withhold it from the model. */
function describeEnd(item: Item): string {
  const status = "status" in item ? item.status : "completed";
  const exit =
    item.type === "commandExecution" && item.exitCode !== null ? `, exit code ${item.exitCode}` : "";
  return `This call ended (status: ${status}${exit}), but the agent was stopped before its result was stored.`;
}
