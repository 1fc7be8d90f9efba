// History entries as Responses input items. Keys are spelt out, so the bytes never depend on who made an entry.
import {
  type CallEntry,
  type CallOutputEntry,
  type ContentPart,
  type HistoryEntry,
  type MessageEntry,
  type ReasoningEntry,
  textOf,
} from "../../protocol/history.ts";
import { jsonArguments, legalToolName, shortCallId, withoutImages } from "../portable.ts";
import type { WireSettings } from "../wire.ts";

const LONGEST_CALL_ID = 64;

/** None for an entry that this server would refuse. */
export function toItems(entry: HistoryEntry, settings: WireSettings): object[] {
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
    case "opaque":
      return settings.dialect === "full" ? [entry.item] : [];
  }
}

function messageItems(entry: MessageEntry, settings: WireSettings): object[] {
  const { type, id, role, phase } = entry;
  const content = toParts(entry.content, settings.acceptsImages);
  if (settings.dialect === "full") return [{ type, id, role, content, phase }];
  if (role === "assistant" && textOf(entry.content) === "") return [];
  return [{ type, role: role === "developer" ? "user" : role, content }];
}

function reasoningItems(entry: ReasoningEntry, { reasoningForms }: WireSettings): object[] {
  const { type, id, summary, content, encrypted_content } = entry;
  if (entry.chat_field) return [];
  const isTakenBack =
    (reasoningForms.includes("encrypted") && encrypted_content) ||
    (reasoningForms.includes("text") && content?.length);
  return isTakenBack
    ? [{ type, id, summary, content, encrypted_content: encrypted_content || undefined }]
    : [];
}

function callItem(call: CallEntry, settings: WireSettings): object {
  const target = { call_id: shortCallId(call.call_id, LONGEST_CALL_ID), name: legalToolName(call.name) };
  const { type, id, namespace } = call;
  if (call.type === "custom_tool_call" && settings.freeformTools) {
    return { type, id, ...target, namespace, input: call.input };
  }
  if (call.type === "function_call" && settings.dialect === "full") {
    return { type, id, ...target, namespace, arguments: call.arguments };
  }
  return { type: "function_call", ...target, arguments: jsonArguments(call) };
}

function outputItem({ type, call_id, output }: CallOutputEntry, settings: WireSettings): object {
  const head = {
    type: settings.freeformTools ? type : "function_call_output",
    call_id: shortCallId(call_id, LONGEST_CALL_ID),
  };
  if (typeof output === "string") return { ...head, output };
  if (settings.dialect === "plain") return { ...head, output: textOf(withoutImages(output)) };
  return { ...head, output: toParts(output, settings.acceptsImages) };
}

function toParts(parts: readonly ContentPart[], acceptsImages: boolean): ContentPart[] {
  return (acceptsImages ? parts : withoutImages(parts)).map((part) =>
    part.type === "input_image"
      ? { type: part.type, image_url: part.image_url, detail: part.detail }
      : { type: part.type, text: part.text },
  );
}
