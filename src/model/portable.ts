// The forms of history and tools that every server accepts, whichever model made them.
import { quickHash } from "../base/hash.ts";
import { randomHex } from "../base/ids.ts";
import { type CallEntry, type HistoryEntry, isCall, textOf } from "../protocol/history.ts";
import { parseHistoryEntry } from "../protocol/history-schema.ts";
import { isJsonObject } from "./json.ts";
import type { CallableSpec, JsonSchema, ModelRequest, ToolSpec } from "./model.ts";

const RAW_INPUT_SCHEMA: JsonSchema = {
  type: "object",
  properties: { input: { type: "string" } },
  required: ["input"],
  additionalProperties: false,
};
const LONGEST_TOOL_NAME = 64;

export function isCallable(tool: ToolSpec): tool is CallableSpec {
  return tool.kind !== "webSearch";
}

function namespaceOf(tool: ToolSpec): string | undefined {
  return "namespace" in tool ? tool.namespace?.name : undefined;
}

export function asFunction(tool: CallableSpec): {
  name: string;
  description: string;
  parameters: JsonSchema;
} {
  const parameters = tool.kind === "freeform" ? RAW_INPUT_SCHEMA : tool.parameters;
  const name = flatToolName({ name: tool.name, namespace: namespaceOf(tool) });
  return { name, description: tool.description, parameters };
}

/** `NAMESPACE__NAME`, for a wire with no namespaces. One that servers would refuse is cut, and ends in a hash. */
export function flatToolName({ name, namespace }: Pick<CallEntry, "name" | "namespace">): string {
  if (!namespace || namespace === "functions") return legalToolName(name);
  const joined = `${namespace}__${name}`;
  const legal = legalToolName(joined);
  if (legal === joined) return joined;
  const suffix = `_${quickHash(joined).slice(-12)}`;
  return legal.slice(0, LONGEST_TOOL_NAME - suffix.length) + suffix;
}

/** Undoes `flatToolName` on a call that the model has made. Any other entry is returned as it is. */
export function withNamespace<Entry extends HistoryEntry>(entry: Entry, tools: readonly ToolSpec[]): Entry {
  if (!isCall(entry) || entry.namespace) return entry;
  const tool = tools.filter(isCallable).find((other) => asFunction(other).name === entry.name);
  const namespace = tool && namespaceOf(tool);
  if (!tool || !namespace) return entry;
  // Parsing puts the keys in the order that a resumed thread will have.
  return parseHistoryEntry({ ...entry, name: tool.name, namespace }) as Entry;
}

/** Chat templates parse the arguments of past calls, so one broken call would fail every later request. */
export function jsonArguments(call: CallEntry): string {
  if (call.type === "custom_tool_call") return JSON.stringify({ input: call.input });
  return isJsonObject(call.arguments) ? call.arguments : JSON.stringify({ invalid_json: call.arguments });
}

/** A model can invent any name, but servers refuse most of them on replay. */
export function legalToolName(name: string): string {
  return name.replace(/[^\w-]/g, "_").slice(0, LONGEST_TOOL_NAME) || "unnamed";
}

/** The same id always gets the same short form, so a call and its result still match. */
export function shortCallId(id: string, limit: number): string {
  return id.length <= limit ? id : hashedCallId(id);
}

export function newCallId(): string {
  return `call_${randomHex(24)}`;
}

export function hashedCallId(id: string): string {
  return `call_${quickHash(id)}`;
}

/** Many chat templates allow one system message, at the start. This gathers all that belongs in it. */
export function splitSystemText(request: ModelRequest): {
  systemText: string;
  rest: readonly HistoryEntry[];
} {
  const notes: string[] = [];
  for (const entry of request.history) {
    if (entry.type !== "message" || entry.role !== "developer") break;
    notes.push(textOf(entry.content, "\n\n"));
  }
  const systemText = [request.instructions, ...notes].filter(Boolean).join("\n\n");
  return { systemText, rest: request.history.slice(notes.length) };
}

/** It stands for the turn, for as long as the user says no more. */
export function latestUserMessage(history: readonly HistoryEntry[]): HistoryEntry | undefined {
  return history.findLast((entry) => entry.type === "message" && entry.role === "user");
}

export function schemaFormat(schema: JsonSchema): { name: string; strict: true; schema: JsonSchema } {
  return { name: "output_schema", strict: true, schema };
}
