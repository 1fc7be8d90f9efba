import type { Config } from "../../config/config.ts";
import type { Feature, FeatureContext } from "../../engine/feature.ts";
import type { ModelInfo, WebSearchOptions } from "../../model/model.ts";
import { type Tool, ToolError } from "../../tools/tool.ts";
import { chooseSearch } from "./choose-search.ts";

/** Web search: hosted, where the provider searches inside a response, or standalone, as the tool `web.run`. */
export const webSearchFeature: Feature = (context) => {
  let last: { config: Config; model: ModelInfo; tools: readonly Tool[] } | undefined;
  return {
    async tools() {
      const { config, model } = context;
      if (last?.config === config && last.model === model) return last.tools;
      const search = chooseSearch(config, model, (message) => context.report.warn(message));
      last = { config, model, tools: await toolsFor(search, context) };
      return last.tools;
    },
  };
};

async function toolsFor(search: ReturnType<typeof chooseSearch>, context: FeatureContext): Promise<Tool[]> {
  if (!search) return [];
  if (search.way === "hosted") return [hostedTool(search.options)];
  return [(await import("./web-run.ts")).webRunTool(search.options, context)];
}

function hostedTool(options: WebSearchOptions): Tool {
  const name = "web_search";
  return {
    name,
    spec: () => ({ kind: "webSearch", name, description: "The provider's web search.", ...options }),
    parse() {
      throw new ToolError("web_search is run by the provider, and cannot be called as a function.");
    },
  };
}
