import { randomHex } from "../base/ids.ts";
import { type FunctionCallEntry, isCall } from "../protocol/history.ts";
import type { ModelRequest } from "./model.ts";
import { withNamespace } from "./portable.ts";

interface ReceivedCall {
  readonly id: string;
  readonly name: string;
  readonly arguments: string;
}

/** Makes the entries of one response's calls, each with an id that no other call in the thread has. */
export function callMaker({ history, tools }: ModelRequest): (call: ReceivedCall) => FunctionCallEntry {
  const usedIds = new Set(history.filter(isCall).map((call) => call.call_id));
  return ({ id, name, arguments: json }) => {
    const call_id = id && !usedIds.has(id) ? id : `call_${randomHex(24)}`;
    usedIds.add(call_id);
    const input = json.trim() === "" ? "{}" : json;
    return withNamespace({ type: "function_call", call_id, name, arguments: input }, tools);
  };
}
