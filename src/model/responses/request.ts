import { type HistoryEntry, textMessage } from "../../protocol/history.ts";
import type { ModelRequest, ToolSpec } from "../model.ts";
import { asFunction, schemaFormat, splitSystemText } from "../portable.ts";
import { BodyBuilder, isFromModel } from "../request-body.ts";
import type { Wire, WireSettings } from "../wire.ts";
import { toItems } from "./items.ts";

export function createEncoder(settings: WireSettings): Wire["encode"] {
  const body = new BodyBuilder("input", (round) =>
    withoutDanglingReasoning(round).flatMap((entry) => toItems(entry, settings)),
  );
  return (request) => {
    const { systemText, rest } =
      settings.dialect === "plain"
        ? splitSystemText(request)
        : { systemText: request.instructions, rest: request.history };
    const leadingItems = [
      ...(settings.responsesLite ? [toolsItem(request, settings)] : []),
      ...(systemText ? [textMessage("developer", systemText)] : []),
    ];
    return body.build(requestFields(request, settings), leadingItems, rest);
  };
}

/** A field whose value is undefined is left out of the JSON. */
function requestFields(request: ModelRequest, settings: WireSettings) {
  const { reasoningEffort: effort, reasoningSummary: summary, verbosity, responsesLite } = settings;
  const context = responsesLite ? "all_turns" : undefined;
  const format = request.outputSchema && { type: "json_schema", ...schemaFormat(request.outputSchema) };
  return {
    model: settings.slug,
    stream: true,
    service_tier: settings.serviceTier,
    tools: responsesLite ? undefined : request.tools.map((tool) => toTool(tool, settings)),
    ...((responsesLite || request.tools.length > 0) && {
      tool_choice: "auto",
      parallel_tool_calls: !responsesLite,
    }),
    reasoning: effort || summary || context ? { effort, summary, context } : undefined,
    store: false,
    include: settings.reasoningForms.includes("encrypted") ? ["reasoning.encrypted_content"] : undefined,
    prompt_cache_key: request.threadId,
    text: verbosity || format ? { verbosity, format } : undefined,
  };
}

/** Its id comes from the thread's, so a resumed thread sends the bytes that it sent before. */
function toolsItem({ threadId, tools }: ModelRequest, settings: WireSettings): object {
  const functions = tools.map((tool) => toTool(tool, settings));
  const namespaces = [{ type: "namespace", name: "functions", description: "", tools: functions }];
  return {
    type: "additional_tools",
    id: `at_${threadId}`,
    role: "developer",
    tools: tools.length > 0 ? namespaces : [],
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
function withoutDanglingReasoning(round: readonly HistoryEntry[]): HistoryEntry[] {
  const lastOutput = round.findLastIndex((entry) => isFromModel(entry) && entry.type !== "reasoning");
  return round.filter((entry, index) => entry.type !== "reasoning" || index < lastOutput);
}
