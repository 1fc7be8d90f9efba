// The forms of history and tools that every server accepts, whichever model made them.
import { type CallEntry, type ContentPart, type HistoryEntry, textOf } from "../protocol/history.ts";
import { isJsonObject } from "./json.ts";
import type { JsonSchema, ModelRequest, ToolSpec } from "./model.ts";

const IMAGE_PLACEHOLDER: ContentPart = {
  type: "input_text",
  text: "[image omitted: this model does not accept images]",
};
const RAW_INPUT_SCHEMA: JsonSchema = {
  type: "object",
  properties: { input: { type: "string" } },
  required: ["input"],
  additionalProperties: false,
};
const LONGEST_TOOL_NAME = 64;

export function withoutImages(parts: readonly ContentPart[]): ContentPart[] {
  return parts.map((part) => (part.type === "input_image" ? IMAGE_PLACEHOLDER : part));
}

export function asFunction(tool: ToolSpec): { name: string; description: string; parameters: JsonSchema } {
  const parameters = tool.kind === "function" ? tool.parameters : RAW_INPUT_SCHEMA;
  return { name: tool.name, description: tool.description, parameters };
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

export function hashedCallId(id: string): string {
  let fnv1a = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(id)) fnv1a = BigInt.asUintN(64, (fnv1a ^ BigInt(byte)) * 0x100000001b3n);
  return `call_${fnv1a.toString(16)}`;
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

export function schemaFormat(schema: JsonSchema): { name: string; strict: true; schema: JsonSchema } {
  return { name: "output_schema", strict: true, schema };
}
