import * as v from "valibot";
import type { CatalogEntry } from "../../model/catalog/catalog.ts";
import { functionTool } from "../../tools/function-tool.ts";
import type { Tool } from "../../tools/tool.ts";

export function modelsTool(): Tool {
  return functionTool({
    name: "list_agent_models",
    description: "Lists the models for spawn_agent.",
    input: v.object({}),
    isExclusive: () => false,
    plan: (_input, { model }) => ({
      run: async () => ({ output: listOf(model.slug, model.catalog ?? []) }),
    }),
  });
}

function listOf(own: string, catalog: readonly CatalogEntry[]): string {
  const inForce = catalog.filter(
    (entry) => !entry.isHidden && entry === catalog.find(({ slug }) => slug === entry.slug),
  );
  const lines = inForce.map(({ slug, contextWindow, reasoningEffort }) => {
    const window = contextWindow ? ` Window: ${contextWindow} tokens.` : "";
    const effort = reasoningEffort ? ` Default reasoning effort: ${reasoningEffort}.` : "";
    return `- \`${slug}\`:${window}${effort}`;
  });
  return [`You are ${own}. The catalog has these models:`, ...lines].join("\n");
}
