import {
  type CallOutputEntry,
  type ContentPart,
  type HistoryEntry,
  isCall,
  isCallOutput,
  type MessageEntry,
  textOf,
} from "../../protocol/history.ts";
import type { ModelRequest } from "../model.ts";
import {
  asFunction,
  jsonArguments,
  legalToolName,
  schemaFormat,
  shortCallId,
  splitSystemText,
  withoutImages,
} from "../portable.ts";
import { joinBody, type PieceCache, serialise } from "../request-body.ts";
import type { WireSettings } from "../wire.ts";
import { REASONING_FIELDS } from "./chunk.ts";

const LONGEST_CALL_ID = 40;

/** What the model said in one step, and what came back before it spoke again. */
interface Round {
  readonly said: HistoryEntry[];
  readonly results: CallOutputEntry[];
  readonly messages: MessageEntry[];
}

export function encodeRequest(request: ModelRequest, settings: WireSettings, cache: PieceCache): Buffer {
  const { systemText, rest } = splitSystemText(request);
  const pieces = [
    serialise(systemText ? [{ role: "system", content: systemText }] : []),
    // Results must follow their calls at once, so a message that came between them moves behind.
    ...splitRounds(rest).flatMap(({ said, results, messages }) => [
      cache.bytesOf(said, () => assistantMessages(said)),
      cache.bytesOf(results, () => toolMessages(results, settings)),
      ...messages.map((entry) => cache.bytesOf([entry], () => [userMessage(entry.content, settings)])),
    ]),
  ];
  return joinBody(requestFields(request, settings), "messages", pieces);
}

/** Some servers refuse any field that they do not know, so nothing optional goes unless it was asked for. */
function requestFields({ tools, outputSchema }: ModelRequest, settings: WireSettings) {
  return {
    model: settings.slug,
    stream: true,
    stream_options: { include_usage: true },
    service_tier: settings.serviceTier,
    reasoning_effort: settings.reasoningEffort,
    verbosity: settings.verbosity,
    tools:
      tools.length > 0 ? tools.map((tool) => ({ type: "function", function: asFunction(tool) })) : undefined,
    response_format: outputSchema && { type: "json_schema", json_schema: schemaFormat(outputSchema) },
  };
}

function splitRounds(history: readonly HistoryEntry[]): Round[] {
  let round: Round = { said: [], results: [], messages: [] };
  const rounds = [round];
  for (const entry of history) {
    if (isCallOutput(entry)) {
      round.results.push(entry);
    } else if (entry.type === "message" && entry.role !== "assistant") {
      round.messages.push(entry);
    } else if (entry.type !== "opaque") {
      if (round.results.length > 0 || round.messages.length > 0) {
        round = { said: [], results: [], messages: [] };
        rounds.push(round);
      }
      round.said.push(entry);
    }
  }
  return rounds;
}

/** None for a turn with neither text nor calls, which servers refuse. */
function assistantMessages(said: readonly HistoryEntry[]): object[] {
  const texts = said.map((entry) => (entry.type === "message" ? textOf(entry.content) : ""));
  const content = texts.filter(Boolean).join("\n\n");
  const calls = said.filter(isCall).map((call) => ({
    id: shortCallId(call.call_id, LONGEST_CALL_ID),
    type: "function",
    function: { name: legalToolName(call.name), arguments: jsonArguments(call) },
  }));
  if (calls.length === 0 && content.trim() === "") return [];
  return [
    {
      role: "assistant",
      content,
      ...reasoningFields(said),
      tool_calls: calls.length > 0 ? calls : undefined,
    },
  ];
}

/** Reasoning goes back under the name that it came with. What came over another wire has none, and stays out. */
function reasoningFields(said: readonly HistoryEntry[]): Record<string, string> {
  const fields: Record<string, string> = {};
  for (const field of REASONING_FIELDS) {
    const parts = said.flatMap((entry) =>
      entry.type === "reasoning" && entry.chat_field === field ? (entry.content ?? []) : [],
    );
    if (parts.length > 0) fields[field] = parts.map((part) => part.text).join("\n\n");
  }
  return fields;
}

/** A tool message holds only text, so images follow in a user message. */
function toolMessages(results: readonly CallOutputEntry[], settings: WireSettings): object[] {
  const messages = results.map(({ call_id, output }) => ({
    role: "tool",
    tool_call_id: shortCallId(call_id, LONGEST_CALL_ID),
    content: textOf(typeof output === "string" || settings.acceptsImages ? output : withoutImages(output)),
  }));
  const images = results.flatMap(({ output }) => (typeof output === "string" ? [] : output.filter(isImage)));
  return settings.acceptsImages && images.length > 0
    ? [...messages, userMessage(images, settings)]
    : messages;
}

function userMessage(parts: readonly ContentPart[], { acceptsImages }: WireSettings): object {
  if (!acceptsImages || !parts.some(isImage))
    return { role: "user", content: textOf(withoutImages(parts), "\n\n") };
  const content = parts.map((part) =>
    part.type === "input_image"
      ? { type: "image_url", image_url: { url: part.image_url } }
      : { type: "text", text: part.text },
  );
  return { role: "user", content };
}

function isImage(part: ContentPart): boolean {
  return part.type === "input_image";
}
