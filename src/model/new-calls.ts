import { randomHex } from "../base/ids.ts";
import { type FunctionCallEntry, type HistoryEntry, isCall } from "../protocol/history.ts";

interface ReceivedCall {
  readonly id: string;
  readonly name: string;
  readonly arguments: string;
}

/** Makes the entries of one response's calls, each with an id that no other call in the thread has. */
export function callMaker(history: readonly HistoryEntry[]): (call: ReceivedCall) => FunctionCallEntry {
  const usedIds = new Set(history.filter(isCall).map((call) => call.call_id));
  return ({ id, name, arguments: json }) => {
    const call_id = id && !usedIds.has(id) ? id : `call_${randomHex(24)}`;
    usedIds.add(call_id);
    return { type: "function_call", call_id, name, arguments: json.trim() === "" ? "{}" : json };
  };
}
