// History entries as Responses input items. Keys are spelt out, so the bytes never depend on who made an entry.
import {
  type CallEntry,
  type CallOutputEntry,
  type ContentPart,
  type HistoryEntry,
  isCall,
  isCallOutput,
  isMedia,
  type MessageEntry,
  type OpaqueEntry,
  type ReasoningEntry,
  textOf,
  toolsIn,
} from "../../protocol/history.ts";
import { inlineAudio, mediaSent, perceptible } from "../media.ts";
import { flatToolName, jsonArguments, legalToolName, shortCallId } from "../portable.ts";
import { isFromModel } from "../request-body.ts";
import type { WireSettings } from "../wire.ts";
import type { InputItem, InputPart, OutputPart } from "./api.ts";

const LONGEST_CALL_ID = 64;

/** The items for what the model said in one step, and all that came back. */
export function roundItems(
  round: readonly HistoryEntry[],
  settings: WireSettings,
  isUnwelcome: (entry: ReasoningEntry) => boolean,
): (InputItem | OpaqueEntry["item"])[] {
  const welcome = round.filter((entry) => entry.type !== "reasoning" || !isUnwelcome(entry));
  let entries = withoutDanglingReasoning(welcome);
  // OpenAI ties an item's id to the reasoning before it, and refuses the one without the other.
  if (welcome.length < round.length) entries = entries.map(withoutId);
  if (settings.dialect === "plain") entries = withMediaAfterResults(entries, settings);

  return entries.flatMap((entry): (InputItem | OpaqueEntry["item"])[] => {
    if (entry.type !== "opaque") return toItems(entry, settings);
    return settings.dialect === "full" && !("anthropic_blocks" in entry.item) ? [entry.item] : [];
  });
}

/** A broken response can leave reasoning that led to nothing. OpenAI refuses it, and llama.cpp continues it. */
function withoutDanglingReasoning(round: readonly HistoryEntry[]): HistoryEntry[] {
  const lastOutput = round.findLastIndex((entry) => isFromModel(entry) && entry.type !== "reasoning");
  return round.filter((entry, index) => entry.type !== "reasoning" || index < lastOutput);
}

function withoutId(entry: HistoryEntry): HistoryEntry {
  const isPaired = isCall(entry) || (entry.type === "message" && entry.role === "assistant");
  return isPaired ? { ...entry, id: undefined } : entry;
}

/** A chat template takes only text as a tool's result, and nothing between one result and the next. */
function withMediaAfterResults(round: HistoryEntry[], settings: WireSettings): HistoryEntry[] {
  const media = mediaSent(round.filter(isCallOutput), settings);
  if (media.length === 0) return round;
  const message: MessageEntry = { type: "message", role: "user", content: media };
  return round.toSpliced(round.findLastIndex(isCallOutput) + 1, 0, message);
}

/** None for an entry that this server would refuse. */
function toItems(entry: Exclude<HistoryEntry, OpaqueEntry>, settings: WireSettings): InputItem[] {
  switch (entry.type) {
    case "message":
      return messageItems(entry, settings);
    case "reasoning":
      return reasoningItems(entry, settings);
    case "function_call":
    case "custom_tool_call":
      return [callItem(entry, settings)];
    case "function_call_output":
    case "custom_tool_call_output":
      return [outputItem(entry, settings)];
  }
}

function messageItems(entry: MessageEntry, settings: WireSettings): InputItem[] {
  const { type, id, role, phase, output_of } = entry;
  if (output_of !== undefined && settings.dialect === "full")
    return [resultWithoutCall(entry, output_of, settings)];
  const content = perceptible(entry.content, settings).map((part): InputPart | OutputPart =>
    part.type === "output_text" ? { type: part.type, text: part.text } : inputPart(part, settings),
  );
  if (settings.dialect === "full") return [{ type, id, role, content, phase }];
  if (role === "assistant" && textOf(entry.content) === "") return [];
  return [{ type, role: role === "developer" ? "user" : role, content }];
}

function resultWithoutCall(
  { content, client_tool }: MessageEntry,
  tool: string,
  settings: WireSettings,
): InputItem {
  const result = { type: "function_call_output", name: legalToolName(tool) } as const;
  if (!client_tool) return { ...result, namespace: "agent", output: textOf(content) };
  const parts = perceptible(content.slice(1, -1), settings);
  const output = parts.some(isMedia) ? parts.map((part) => inputPart(part, settings)) : textOf(parts);
  return { ...result, namespace: client_tool.namespace && legalToolName(client_tool.namespace), output };
}

function reasoningItems(entry: ReasoningEntry, { reasoningForms }: WireSettings): InputItem[] {
  const { type, id, summary, content, encrypted_content } = entry;
  const isTakenBack =
    (reasoningForms.includes("encrypted") && encrypted_content) ||
    (reasoningForms.includes("text") && content?.length);
  if (!isTakenBack) return [];
  const thoughts = { summary: [...summary], content: content && [...content] };
  return [{ type, id, ...thoughts, encrypted_content: encrypted_content || undefined }];
}

function callItem(call: CallEntry, settings: WireSettings): InputItem {
  const target = { call_id: shortCallId(call.call_id, LONGEST_CALL_ID), name: legalToolName(call.name) };
  const { id, namespace } = call;
  if (call.type === "function_call" && call.execution && settings.nativeToolSearch) {
    const input: unknown = JSON.parse(jsonArguments(call));
    return {
      type: "tool_search_call",
      id,
      call_id: target.call_id,
      execution: call.execution,
      arguments: input,
    };
  }
  if (call.type === "custom_tool_call" && settings.freeformTools) {
    return { type: call.type, id, ...target, namespace, input: call.input };
  }
  if (call.type === "function_call" && settings.dialect === "full") {
    // The id of a tool search is not one that a function call may have.
    return {
      type: call.type,
      id: call.execution ? undefined : id,
      ...target,
      namespace,
      arguments: call.arguments,
    };
  }
  if (settings.dialect === "full")
    return { type: "function_call", ...target, namespace, arguments: jsonArguments(call) };
  return { type: "function_call", ...target, name: flatToolName(call), arguments: jsonArguments(call) };
}

function outputItem(entry: CallOutputEntry, settings: WireSettings): InputItem {
  const type = settings.freeformTools ? entry.type : "function_call_output";
  const call_id = shortCallId(entry.call_id, LONGEST_CALL_ID);
  const { execution } = entry;
  if (execution && settings.nativeToolSearch) {
    return { type: "tool_search_output", call_id, status: "completed", execution, tools: toolsIn(entry) };
  }
  if (typeof entry.output === "string") return { type, call_id, output: entry.output };
  const parts = perceptible(entry.output, settings);
  if (settings.dialect === "plain") return { type, call_id, output: textOf(parts) };
  return { type, call_id, output: parts.map((part) => inputPart(part, settings)) };
}

function inputPart(part: ContentPart, { dialect }: WireSettings): InputPart {
  if (part.type === "input_image") return { type: part.type, image_url: part.image_url, detail: part.detail };
  if (part.type === "input_text" && part.encrypted && dialect === "full")
    return { type: "encrypted_content", encrypted_content: part.encrypted };
  if (part.type !== "input_audio") return { type: "input_text", text: part.text };
  return dialect === "full" ? { type: part.type, audio_url: part.audio_url } : inlineAudio(part.audio_url);
}
