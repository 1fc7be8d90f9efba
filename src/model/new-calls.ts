import { type FunctionCallEntry, isCall } from "../protocol/history.ts";
import type { ModelRequest } from "./model.ts";
import { newCallId, withNamespace } from "./portable.ts";
import { hasSameInput } from "./repeated-calls.ts";

interface ReceivedCall {
  readonly id: string;
  readonly name: string;
  readonly arguments: string;
}

/**
 * Makes the entries of one response's calls, each with an id that no other call in the thread has. A call that
 * the server has sent before keeps the id that it got then, so that it is known as a repeat.
 */
export function callMaker(request: ModelRequest): (call: ReceivedCall) => FunctionCallEntry {
  const { history, tools, alreadyRun = [] } = request;
  const usedIds = new Set(history.filter(isCall).map((call) => call.call_id));
  const made = new Map<string, FunctionCallEntry[]>();
  return ({ id, name, arguments: json }) => {
    const input = json.trim() === "" ? "{}" : json;
    const received = withNamespace({ type: "function_call", call_id: id, name, arguments: input }, tools);
    const namesakes = made.get(id) ?? [];
    const earlier = id && usedIds.has(id) ? [...namesakes, ...alreadyRun] : [];
    const original = earlier.find((other) => hasSameInput(other, received));
    const call_id = original?.call_id ?? (id && !usedIds.has(id) ? id : newCallId());
    const call = { ...received, call_id };
    usedIds.add(call_id);
    if (id) made.set(id, [...namesakes, call]);
    return call;
  };
}
