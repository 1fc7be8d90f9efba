import {
  type CallOutputEntry,
  type ContentPart,
  type HistoryEntry,
  isCall,
  isCallOutput,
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
import { BodyBuilder, isFromModel } from "../request-body.ts";
import type { Wire, WireSettings } from "../wire.ts";
import { REASONING_FIELDS } from "./chunk.ts";

const LONGEST_CALL_ID = 40;

export function createEncoder(settings: WireSettings): Wire["encode"] {
  const body = new BodyBuilder("messages", (round) => roundMessages(round, settings));
  return (request) => {
    const { systemText, rest } = splitSystemText(request);
    const system = systemText ? [{ role: "system", content: systemText }] : [];
    return body.build(requestFields(request, settings), system, rest);
  };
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

/** Results must follow their calls at once, so a message that came between them moves behind. */
function roundMessages(round: readonly HistoryEntry[], settings: WireSettings): object[] {
  const toModel = round.flatMap((entry) =>
    entry.type === "message" && !isFromModel(entry) ? [userMessage(entry.content, settings)] : [],
  );
  return [
    ...assistantMessages(round.filter(isFromModel)),
    ...toolMessages(round.filter(isCallOutput), settings),
    ...toModel,
  ];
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
