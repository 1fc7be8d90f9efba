// The Responses format as the official SDK types it. Each departure from it is one that Codex makes too.
import type * as Sdk from "openai/resources/responses/responses";
import type { Reasoning } from "openai/resources/shared";

type Optional<Type, Key extends keyof Type> = Omit<Type, Key> & Partial<Pick<Type, Key>>;
/** For values that come from the user or the server, who may know more of them than the SDK does. */
type AnyText<Type, Key extends keyof Type> = Omit<Type, Key> & { [Name in Key]?: string };

/** The SDK's form holds only WAV and MP3. Codex sends a data URL. */
type InputAudio = Sdk.ResponseInputAudio | { type: "input_audio"; audio_url: string };
type EncryptedPart = { type: "encrypted_content"; encrypted_content: string };

export type InputPart =
  EncryptedPart | Sdk.ResponseInputText | AnyText<Sdk.ResponseInputImage, "detail"> | InputAudio;
export type OutputPart = Optional<Sdk.ResponseOutputText, "annotations">;

type WithParts<Type, Key extends keyof Type, Content> = Omit<Type, Key> & { [Name in Key]: Content };
type Message = AnyText<Sdk.EasyInputMessage, "phase"> & Partial<Pick<Sdk.ResponseOutputMessage, "id">>;

/** A result that answers no call names its tool instead. */
type CallOutput = Optional<Sdk.ResponseInputItem.FunctionCallOutput, "call_id"> & {
  name?: string;
  namespace?: string;
};

export type InputItem =
  | WithParts<Message, "content", (InputPart | OutputPart)[]>
  | Optional<Sdk.ResponseReasoningItem, "id">
  | Sdk.ResponseFunctionToolCall
  | Sdk.ResponseCustomToolCall
  | WithParts<CallOutput, "output", string | InputPart[]>
  | WithParts<Sdk.ResponseCustomToolCallOutput, "output", string | InputPart[]>
  | Sdk.ResponseInputItem.ToolSearchCall
  | WithParts<Sdk.ResponseToolSearchOutputItemParam, "tools", readonly object[]>
  | Sdk.ResponseInputItem.AdditionalTools;

export type MemberTool = Sdk.FunctionTool | Sdk.CustomTool;
export type WebSearchTool = Sdk.WebSearchTool & {
  external_web_access: boolean;
  indexed_web_access?: true;
  search_content_types?: string[];
};
export type Tool = MemberTool | Sdk.NamespaceTool | Sdk.ToolSearchTool | WebSearchTool;

type Params = Omit<Sdk.ResponseCreateParamsStreaming, "input" | "reasoning" | "text">;

/** A request's body, less its input. */
export interface RequestFields extends AnyText<Params, "service_tier"> {
  model: string;
  reasoning?: AnyText<Reasoning, "effort" | "summary">;
  text?: AnyText<Sdk.ResponseTextConfig, "verbosity">;
}

/** What a WebSocket frame has besides the body. */
export interface Envelope extends Pick<Sdk.ResponsesClientEvent, "type" | "previous_response_id"> {
  /** Takes the place of a request's own headers. */
  client_metadata: Record<string, string>;
  /** False for a warm-up, which the server only prepares for. */
  generate?: false;
}

export type StreamEvent = Sdk.ResponseStreamEvent | Sdk.ResponsesServerEvent;
export type WholeResponse = Sdk.Response;

type KeysOf<Union> = Union extends unknown ? keyof Union : never;

/** Compiles only if `Ours` accepts all of `Theirs`, and each of our `Fields` is one of theirs. */
export type Reading<Ours, Theirs extends Ours, _Fields extends KeysOf<Theirs>> = Ours;
