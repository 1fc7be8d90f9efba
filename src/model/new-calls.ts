import { type FunctionCallEntry, isCall } from "../protocol/history.ts";
import type { ModelRequest } from "./model.ts";
import { newCallId, withNamespace } from "./portable.ts";
import { identityOf } from "./repeated-calls.ts";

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
  const calls = history.filter(isCall);
  const usedIds = new Set(calls.map((call) => call.call_id));
  const idsOfMade = new Map<string, string>();
  // The id that a call of a failed attempt came with may have been replaced.
  const idsOfRun = new Map(alreadyRun.map((call) => [identityOf({ ...call, call_id: "" }), call.call_id]));
  return ({ id, name, arguments: json }) => {
    const input = json.trim() === "" ? "{}" : json;
    const call = withNamespace({ type: "function_call", call_id: id, name, arguments: input }, tools);
    const earlierId = () =>
      idsOfMade.get(identityOf(call)) ??
      idsOfRun.get(identityOf({ ...call, call_id: "" })) ??
      calls.find((earlier) => earlier.call_id === id && identityOf(earlier) === identityOf(call))?.call_id;
    const call_id = (usedIds.has(id) ? earlierId() : id) || newCallId();
    usedIds.add(call_id);
    idsOfMade.set(identityOf(call), call_id);
    return { ...call, call_id };
  };
}
