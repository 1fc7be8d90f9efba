import * as v from "valibot";
import { estimateTokens } from "../../base/text.ts";
import type { FunctionSpec, ModelInfo } from "../../model/model.ts";
import { flatToolName } from "../../model/portable.ts";
import { toolSearchOutput } from "../../model/tool-search.ts";
import { optional, parametersOf, parseArguments } from "../../tools/function-tool.ts";
import { clamp } from "../../tools/shell/limits.ts";
import { type Tool, type ToolContext, ToolError, type ToolResult } from "../../tools/tool.ts";

const DEFAULT_LIMIT = 8;
const MAX_LIMIT = 50;
const LONGEST_SUMMARY = 100;

const Input = v.object({
  query: v.pipe(v.string(), v.description("Words for what the tool does, or its name.")),
  limit: optional(v.number(), `The most tools to return. Default ${DEFAULT_LIMIT}.`),
});

export function searchTool(deferred: () => readonly Tool[]): Tool {
  const name = "tool_search";
  return {
    name,
    valueType: "Array<{ name: string; description: string; parameters: object }>",
    spec: (model) => ({
      kind: "toolSearch",
      name,
      description: describe(deferred(), model),
      parameters: parametersOf(Input),
    }),
    parse(call) {
      const input = parseArguments(call, Input);
      if (!input.query.trim()) throw new ToolError("tool_search failed: the query is empty");
      return { isExclusive: false, plan: (context) => ({ run: () => search(deferred(), input, context) }) };
    },
  };
}

function describe(tools: readonly Tool[], model: ModelInfo): string {
  const sources = new Map<string, { count: number; first: Tool }>();
  for (const tool of tools) {
    const source = sources.get(tool.namespace ?? tool.name) ?? { count: 0, first: tool };
    sources.set(tool.namespace ?? tool.name, { ...source, count: source.count + 1 });
  }
  const lines = [...sources].map(([name, { count, first }]) => {
    const [spec] = specsOf([first], model);
    return `- ${name} (${count}): ${summaryOf((spec?.namespace ?? spec)?.description ?? "")}`;
  });
  return [
    "Finds more tools by keyword. Once it has found a tool, you can call that tool. It searches:",
    ...lines,
  ].join("\n");
}

async function search(
  tools: readonly Tool[],
  { query, limit = DEFAULT_LIMIT }: v.InferOutput<typeof Input>,
  context: ToolContext,
): Promise<ToolResult> {
  const { rank } = await import("./rank.ts");
  const best = rank(specsOf(tools, context.model), query).slice(0, clamp(Math.floor(limit), 1, MAX_LIMIT));
  const found = withinOutputLimit(best, context);
  const value = found.map((spec) => ({
    name: flatToolName({ name: spec.name, namespace: spec.namespace?.name }),
    description: spec.description,
    parameters: spec.parameters,
  }));
  const lines = value.map(({ name, description }) => `- ${name}: ${summaryOf(description)}`);
  const text =
    lines.length > 0 ? `You can now call:\n${lines.join("\n")}` : "No tool matches. Try other words.";
  return { output: toolSearchOutput(text, found), value };
}

/** The best one is kept, however large. */
function withinOutputLimit(specs: readonly FunctionSpec[], { model, report }: ToolContext): FunctionSpec[] {
  let tokens = 0;
  const kept = specs.filter(({ description, parameters }, index) => {
    tokens += estimateTokens(description.length + JSON.stringify(parameters).length);
    return index === 0 || tokens <= model.toolOutputTokenLimit;
  });
  if (kept.length < specs.length) {
    const reason = `only ${kept.length} of ${specs.length} tools fit in ${model.toolOutputTokenLimit} tokens`;
    report.decide({ kind: "output", by: "code", outcome: "cut", subject: "tool_search", reason });
  }
  return kept;
}

function specsOf(tools: readonly Tool[], model: ModelInfo): FunctionSpec[] {
  return tools.map((tool) => tool.spec(model)).filter((spec) => spec.kind === "function");
}

function summaryOf(description: string): string {
  return description.trim().replace(/\s+/g, " ").slice(0, LONGEST_SUMMARY);
}
