// One turn as Chat Completions messages.
import type {
  ChatCompletionAssistantMessageParam,
  ChatCompletionContentPart,
  ChatCompletionMessageFunctionToolCall,
  ChatCompletionMessageParam,
} from "openai/resources/chat/completions";
import { type ContentPart, isMedia, type ReasoningEntry, textOf } from "../../protocol/history.ts";
import { inlineAudio } from "../media.ts";
import { flatToolName, jsonArguments } from "../portable.ts";
import { isOpenRouter, type Quirks } from "../quirks.ts";
import { type Turn, withMediaAfterResults } from "../turns.ts";
import type { WireSettings } from "../wire.ts";
import { REASONING_FIELDS } from "./chunk.ts";
import { PLACEHOLDER_EXTRA_CONTENT, placeholderDetail, type ReasoningDetail, readEcho } from "./echo.ts";

interface ToolCall extends ChatCompletionMessageFunctionToolCall {
  extra_content?: unknown;
}

/** The official message, with the fields that other servers add. */
interface AssistantMessage extends ChatCompletionAssistantMessageParam {
  reasoning?: string;
  reasoning_content?: string;
  reasoning_details?: ReasoningDetail[];
  extra_content?: unknown;
  tool_calls?: ToolCall[];
}

/** All that is not a result goes in one user message, since many chat templates refuse two in a row. */
export function chatMessages(
  turn: Turn,
  settings: WireSettings,
  quirks: Quirks,
): ChatCompletionMessageParam[] {
  const { said, results, told } = withMediaAfterResults(turn);
  const messages: ChatCompletionMessageParam[] = [];
  if (said.length > 0) messages.push(withPlaceholders(assistantMessage(said, quirks), settings, quirks));
  for (const { id, parts } of results)
    messages.push({ role: "tool", tool_call_id: id, content: textOf(parts) });
  if (told.length > 0) {
    messages.push({ role: "user", content: told.some(isMedia) ? told.map(userPart) : textOf(told, "\n\n") });
  }
  return messages;
}

function assistantMessage(said: Turn["said"], quirks: Quirks): AssistantMessage {
  const reasoning = quirks.has("refusesReasoning") ? [] : said.filter((item) => item.type === "reasoning");
  const { calls: signedCalls, ...echoed } = readEcho(reasoning);
  const texts = said.flatMap((item) => (item.type === "message" ? [textOf(item.content)] : []));
  const calls = said
    .filter((item) => item.type === "call")
    .map(
      ({ id, call }): ToolCall => ({
        id,
        type: "function",
        function: { name: flatToolName(call), arguments: jsonArguments(call) },
        extra_content: signedCalls?.find(({ call_id }) => call_id === call.call_id)?.extra_content,
      }),
    );
  return {
    role: "assistant",
    content: texts.join("\n\n"),
    ...reasoningFields(reasoning),
    ...echoed,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
}

/** Reasoning goes back under the name that it came with. */
function reasoningFields(
  reasoning: readonly ReasoningEntry[],
): Pick<AssistantMessage, (typeof REASONING_FIELDS)[number]> {
  const fields = REASONING_FIELDS.flatMap((field) => {
    const parts = reasoning.flatMap((entry) => (entry.chat_field === field ? (entry.content ?? []) : []));
    return parts.length > 0 ? [[field, parts.map((part) => part.text).join("\n\n")]] : [];
  });
  return Object.fromEntries(fields);
}

/** Some servers refuse a call without the reasoning behind it, which another model's call cannot have. */
function withPlaceholders(
  message: AssistantMessage,
  settings: WireSettings,
  quirks: Quirks,
): AssistantMessage {
  const [firstCall, ...otherCalls] = message.tool_calls ?? [];
  if (!firstCall) return message;
  const filled = { ...message };
  if (quirks.has("needsReasoningOnCalls")) filled.reasoning_content ??= "";
  if (!quirks.has("needsThoughtSignature")) return filled;
  if (isOpenRouter(settings)) filled.reasoning_details ??= [placeholderDetail(firstCall.id)];
  else if (!firstCall.extra_content) {
    filled.tool_calls = [{ ...firstCall, extra_content: PLACEHOLDER_EXTRA_CONTENT }, ...otherCalls];
  }
  return filled;
}

function userPart(part: ContentPart): ChatCompletionContentPart {
  if (part.type === "input_audio") return inlineAudio(part.audio_url);
  return part.type === "input_image"
    ? { type: "image_url", image_url: { url: part.image_url } }
    : { type: "text", text: part.text };
}
