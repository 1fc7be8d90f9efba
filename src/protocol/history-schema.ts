// Turns a Responses item, streamed or stored, into a history entry.
// Each entry is rebuilt with its keys in one order, so a resumed thread sends the bytes that it sent before.
import * as v from "valibot";
import type { ContentPart, HistoryEntry, ReasoningEntry } from "./history.ts";

const CODEX_METADATA_KEY = "internal_chat_message_metadata_passthrough";

const MaybeText = v.nullish(v.string());

const Execution = v.optional(v.literal("client"));
const Declarations = v.array(v.record(v.string(), v.unknown()));

const Part = v.variant("type", [
  v.object({
    type: v.literal("input_text"),
    text: v.string(),
    tools: v.optional(Declarations),
    encrypted: MaybeText,
  }),
  v.object({ type: v.picklist(["output_text", "text"]), text: v.string() }),
  v.object({ type: v.literal("refusal"), refusal: v.string() }),
  v.object({ type: v.literal("input_image"), image_url: v.string(), detail: MaybeText }),
  v.object({ type: v.literal("input_audio"), audio_url: v.string() }),
]);
const Content = v.union([v.string(), v.array(v.looseObject({ type: v.string() }))]);
const Thoughts = v.nullish(v.array(v.object({ text: v.string() })));

const Message = v.object({
  id: MaybeText,
  role: v.picklist(["system", "developer", "user", "assistant"]),
  content: Content,
  phase: MaybeText,
  output_of: MaybeText,
  client_tool: v.optional(
    v.object({ namespace: v.optional(v.string()), retain: v.optional(v.literal(true)) }),
  ),
});
const Reasoning = v.object({
  id: MaybeText,
  summary: Thoughts,
  content: Thoughts,
  encrypted_content: MaybeText,
  chat_field: MaybeText,
  anthropic_block: MaybeText,
  origin: MaybeText,
});
const CALL_FIELDS = { id: MaybeText, call_id: v.string(), name: v.string(), namespace: MaybeText };
const FunctionCall = v.object({ ...CALL_FIELDS, arguments: v.string(), execution: Execution });
const CustomToolCall = v.object({ ...CALL_FIELDS, input: v.string() });
const CallOutput = v.object({
  call_id: v.string(),
  output: Content,
  execution: Execution,
  token_limit: v.optional(v.number()),
});
const SEARCH_FIELDS = { call_id: v.string(), execution: v.literal("client") };
const SearchCall = v.object({ ...SEARCH_FIELDS, id: MaybeText, arguments: v.optional(v.unknown()) });
const SearchOutput = v.object({ ...SEARCH_FIELDS, tools: Declarations });

type Item = { readonly type: string } & Readonly<Record<string, unknown>>;
type TextType = "input_text" | "output_text";

/** Undefined means that the value is malformed. An opaque entry is stored, and parsed, as its bare item. */
export function parseHistoryEntry(value: unknown): HistoryEntry | undefined {
  if (!isItem(value)) return undefined;
  switch (value.type) {
    case "message":
      return parseMessage(value);
    case "reasoning":
      return parseReasoning(value);
    case "function_call":
      if (!v.is(FunctionCall, value)) return undefined;
      return {
        type: "function_call",
        ...callFields(value),
        arguments: value.arguments,
        ...field("execution", value.execution),
      };
    case "custom_tool_call":
      if (!v.is(CustomToolCall, value)) return undefined;
      return { type: "custom_tool_call", ...callFields(value), input: value.input };
    case "function_call_output":
    case "custom_tool_call_output":
      return parseCallOutput(value.type, value);
    case "tool_search_call":
      return parseSearchCall(value);
    case "tool_search_output":
      return parseSearchOutput(value);
    default:
      return opaque(value);
  }
}

/** A schema would copy every field, of each item of a thread that is resumed. */
function isItem(value: unknown): value is Item {
  return typeof value === "object" && value !== null && "type" in value && typeof value.type === "string";
}

/** A search that the server has run itself is none of Tiro's business, and stays opaque. */
function parseSearchCall(item: Item): HistoryEntry {
  if (!v.is(SearchCall, item)) return opaque(item);
  const { id, call_id, execution, arguments: input } = item;
  const json = typeof input === "string" ? input : JSON.stringify(input ?? {});
  return {
    type: "function_call",
    ...field("id", id),
    call_id,
    name: "tool_search",
    arguments: json,
    execution,
  };
}

function parseSearchOutput(item: Item): HistoryEntry {
  if (!v.is(SearchOutput, item)) return opaque(item);
  const { call_id, tools, execution } = item;
  const text = `Found: ${tools.map(({ name }) => name).join(", ") || "nothing"}`;
  return { type: "function_call_output", call_id, output: [{ type: "input_text", text, tools }], execution };
}

function parseMessage(item: Item): HistoryEntry | undefined {
  if (!v.is(Message, item)) return undefined;
  const role = item.role === "system" ? "developer" : item.role;
  const content = parseParts(item.content, role === "assistant" ? "output_text" : "input_text");
  return {
    type: "message",
    ...field("id", item.id),
    role,
    content,
    ...field("phase", item.phase),
    ...field("output_of", item.output_of),
    ...field("client_tool", item.client_tool),
  };
}

function parseReasoning(item: Item): ReasoningEntry | undefined {
  if (!v.is(Reasoning, item)) return undefined;
  const content = item.content?.map(({ text }) => ({ type: "reasoning_text", text }) as const);
  return {
    type: "reasoning",
    ...field("id", item.id),
    summary: item.summary?.map(({ text }) => ({ type: "summary_text", text }) as const) ?? [],
    ...field("content", content),
    ...field("encrypted_content", item.encrypted_content),
    ...field("chat_field", item.chat_field),
    ...field("anthropic_block", item.anthropic_block),
    ...field("origin", item.origin),
  };
}

function callFields(call: v.InferOutput<typeof FunctionCall | typeof CustomToolCall>) {
  const { id, call_id, name, namespace } = call;
  return { ...field("id", id), call_id, name, ...field("namespace", namespace) };
}

function parseCallOutput(
  type: "function_call_output" | "custom_tool_call_output",
  item: Item,
): HistoryEntry | undefined {
  if (item.call_id === undefined || item.call_id === null) return opaque(item);
  if (!v.is(CallOutput, item)) return undefined;
  const output = typeof item.output === "string" ? item.output : parseParts(item.output, "input_text");
  return {
    type,
    call_id: item.call_id,
    output,
    ...field("execution", item.execution),
    ...field("token_limit", item.token_limit),
  };
}

function parseParts(content: v.InferOutput<typeof Content>, textType: TextType): ContentPart[] {
  if (typeof content === "string") return [{ type: textType, text: content }];
  return content.map((part) => parsePart(part, textType));
}

/** A part that Tiro cannot carry, such as a file, leaves a note, so the rest of its message survives. */
function parsePart(part: Item, textType: TextType): ContentPart {
  const unsupported = part.type;
  if (!v.is(Part, part)) return { type: textType, text: `[${unsupported} content omitted]` };
  switch (part.type) {
    case "input_image":
      return { type: part.type, image_url: part.image_url, ...field("detail", part.detail) };
    case "input_audio":
      return { type: part.type, audio_url: part.audio_url };
    case "input_text":
      return {
        type: part.type,
        text: part.text,
        ...field("tools", part.tools),
        ...field("encrypted", part.encrypted),
      };
    case "refusal":
      return { type: "output_text", text: part.refusal };
    default:
      return { type: part.type === "text" ? textType : part.type, text: part.text };
  }
}

function opaque({ [CODEX_METADATA_KEY]: _metadata, ...item }: Item): HistoryEntry {
  return { type: "opaque", item };
}

/** An object to spread: it has `key` only when there is a value. */
function field<Key extends string, Value>(key: Key, value: Value | null | undefined): { [K in Key]?: Value } {
  return value === null || value === undefined ? {} : ({ [key]: value } as { [K in Key]: Value });
}
