import { type HistoryEntry, isCall, textMessage } from "../../protocol/history.ts";
import type { ModelRequest, ToolSpec } from "../model.ts";
import { asFunction, schemaFormat, splitSystemText } from "../portable.ts";
import { joinBody, type PieceCache, serialise } from "../request-body.ts";
import type { WireSettings } from "../wire.ts";
import { toItems } from "./items.ts";

export function encodeRequest(request: ModelRequest, settings: WireSettings, cache: PieceCache): Buffer {
  const { systemText, rest } =
    settings.dialect === "plain"
      ? splitSystemText(request)
      : { systemText: request.instructions, rest: request.history };
  const pieces = [
    serialise(systemText ? [textMessage("developer", systemText)] : []),
    ...withoutDanglingReasoning(rest).map((entry) => cache.bytesOf([entry], () => toItems(entry, settings))),
  ];
  return joinBody(requestFields(request, settings), "input", pieces);
}

/** A field whose value is undefined is left out of the JSON. */
function requestFields(request: ModelRequest, settings: WireSettings) {
  const { reasoningEffort: effort, reasoningSummary: summary, verbosity } = settings;
  const format = request.outputSchema && { type: "json_schema", ...schemaFormat(request.outputSchema) };
  return {
    model: settings.slug,
    stream: true,
    service_tier: settings.serviceTier,
    tools: request.tools.map((tool) => toTool(tool, settings)),
    ...(request.tools.length > 0 && { tool_choice: "auto", parallel_tool_calls: true }),
    reasoning: effort || summary ? { effort, summary } : undefined,
    store: false,
    include: settings.reasoningForms.includes("encrypted") ? ["reasoning.encrypted_content"] : undefined,
    prompt_cache_key: request.threadId,
    text: verbosity || format ? { verbosity, format } : undefined,
  };
}

function toTool(tool: ToolSpec, settings: WireSettings): object {
  if (tool.kind === "freeform" && settings.freeformTools) {
    const format = { type: "grammar", syntax: "lark", definition: tool.grammar };
    return { type: "custom", name: tool.name, description: tool.description, format };
  }
  return { type: "function", ...asFunction(tool), strict: false };
}

/** A broken response can leave reasoning that led to nothing. OpenAI refuses it, and llama.cpp continues it. */
function withoutDanglingReasoning(history: readonly HistoryEntry[]): HistoryEntry[] {
  return history.filter((entry, index) => {
    if (entry.type !== "reasoning") return true;
    let next = index + 1;
    while (history[next]?.type === "reasoning") next += 1;
    return isFromModel(history[next]);
  });
}

function isFromModel(entry: HistoryEntry | undefined): boolean {
  if (!entry) return false;
  return entry.type === "message" ? entry.role === "assistant" : entry.type === "opaque" || isCall(entry);
}
