// What the model sees. Entries are shaped like Responses items, and are never changed once made.

type JsonObject = Readonly<Record<string, unknown>>;

export type MediaPart =
  | { readonly type: "input_image"; readonly image_url: string; readonly detail?: string }
  /** `audio_url` is a data URL. */
  | { readonly type: "input_audio"; readonly audio_url: string };

export type ContentPart =
  | {
      readonly type: "input_text";
      readonly text: string;
      /** Those that a tool search found, as Responses declarations. Only a native search sends them. */
      readonly tools?: readonly JsonObject[];
      /** What only OpenAI's servers can read. They get it in place of the text. */
      readonly encrypted?: string;
    }
  | { readonly type: "output_text"; readonly text: string }
  | MediaPart;

export interface MessageEntry {
  readonly type: "message";
  readonly id?: string;
  readonly role: "developer" | "user" | "assistant";
  readonly content: readonly ContentPart[];
  /** `commentary` or `final_answer`, when the model says which. */
  readonly phase?: string;
  /** Where a wire takes a result without a call, this goes as one, under that name. Models obey results less. */
  readonly output_of?: string;
  /**
   * Set where it is the output of a client's own tool. Its first and last parts are then only a frame, for the
   * wires that send it as a message. With `retain` it outlives a compaction.
   */
  readonly client_tool?: { readonly namespace?: string; readonly retain?: true };
}

export interface ReasoningEntry {
  readonly type: "reasoning";
  readonly id?: string;
  readonly summary: readonly { readonly type: "summary_text"; readonly text: string }[];
  readonly content?: readonly { readonly type: "reasoning_text"; readonly text: string }[];
  readonly encrypted_content?: string;
  /** The Chat Completions field that carried it. Servers want it back under the same name. */
  readonly chat_field?: string;
  /** The type of the Anthropic block that carried it. Its signature or data is the `encrypted_content`. */
  readonly anthropic_block?: string;
  /** The provider and model that produced it, as `PROVIDER/MODEL`. No other is sent it. */
  readonly origin?: string;
}

export interface FunctionCallEntry {
  readonly type: "function_call";
  readonly id?: string;
  readonly call_id: string;
  readonly name: string;
  readonly namespace?: string;
  /** JSON text. */
  readonly arguments: string;
  /** Set on a native tool search, which is a `tool_search_call` on the wire. */
  readonly execution?: "client";
}

export interface CustomToolCallEntry {
  readonly type: "custom_tool_call";
  readonly id?: string;
  readonly call_id: string;
  readonly name: string;
  readonly namespace?: string;
  readonly input: string;
}

export type CallEntry = FunctionCallEntry | CustomToolCallEntry;

export interface CallOutputEntry {
  readonly type: "function_call_output" | "custom_tool_call_output";
  readonly call_id: string;
  readonly output: string | readonly ContentPart[];
  /** Set when its call has it. */
  readonly execution?: "client";
  /** How much of it the model sees, where its tool overrules the model's limit. */
  readonly token_limit?: number;
}

/** A Responses item that Tiro does not interpret. It goes back on that wire as it came, and on no other. */
export interface OpaqueEntry {
  readonly type: "opaque";
  readonly item: JsonObject;
  /** What the other wires get in its place. It is never stored. */
  readonly standIn?: MessageEntry;
}

export type HistoryEntry = MessageEntry | ReasoningEntry | CallEntry | CallOutputEntry | OpaqueEntry;

export function isCall(entry: HistoryEntry): entry is CallEntry {
  return entry.type === "function_call" || entry.type === "custom_tool_call";
}

export function isCallOutput(entry: HistoryEntry): entry is CallOutputEntry {
  return entry.type === "function_call_output" || entry.type === "custom_tool_call_output";
}

/** For a wire that takes no opaque items. */
export function withStandIns(history: readonly HistoryEntry[]): HistoryEntry[] {
  return history.map((entry) => (entry.type === "opaque" && entry.standIn) || entry);
}

export function isMedia(part: ContentPart): part is MediaPart {
  return part.type === "input_image" || part.type === "input_audio";
}

export function textMessage(role: "developer" | "user", ...texts: string[]): MessageEntry {
  return { type: "message", role, content: texts.map((text) => ({ type: "input_text", text })) };
}

export function outputFor(call: CallEntry, output: CallOutputEntry["output"]): CallOutputEntry {
  const entry = { type: `${call.type}_output`, call_id: call.call_id, output } as const;
  return call.type === "function_call" && call.execution ? { ...entry, execution: call.execution } : entry;
}

/** The declarations that a tool search's result holds. */
export function toolsIn({ output }: CallOutputEntry): JsonObject[] {
  if (typeof output === "string") return [];
  return output.flatMap((part) => (part.type === "input_text" ? (part.tools ?? []) : []));
}

/** The text parts of a message or a result, joined by `separator`. */
export function textOf(content: string | readonly ContentPart[], separator = "\n"): string {
  if (typeof content === "string") return content;
  return content.flatMap((part) => (isMedia(part) ? [] : [part.text])).join(separator);
}

export function partsOf(entry: HistoryEntry): readonly ContentPart[] {
  if (entry.type === "message") return entry.content;
  return isCallOutput(entry) && typeof entry.output !== "string" ? entry.output : [];
}

/** The entry with `change` applied to each of its content parts, if it has any. */
export function mapParts(entry: HistoryEntry, change: (part: ContentPart) => ContentPart): HistoryEntry {
  if (entry.type === "message") return { ...entry, content: entry.content.map(change) };
  if (isCallOutput(entry) && typeof entry.output !== "string")
    return { ...entry, output: entry.output.map(change) };
  return entry;
}

/** A call's arguments or free-form input, as text. */
export function callInput(call: CallEntry): string {
  return call.type === "function_call" ? call.arguments : call.input;
}

/** The model's last message, unless the user has spoken since. */
export function lastAnswer(history: readonly HistoryEntry[]): string | null {
  const last = history.findLast((entry) => entry.type === "message" && entry.role !== "developer");
  return last?.type === "message" && last.role === "assistant" ? textOf(last.content, "") : null;
}
