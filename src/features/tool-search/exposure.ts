// The namespaces that the user keeps out of code mode, or out of the search.
import type { Config } from "../../config/config.ts";
import { featureTable, orIgnored, readSettings, table, texts } from "../../config/schema.ts";
import type { Tool } from "../../tools/tool.ts";

const ExposureSchema = table(() => ({
  features: table(() => ({
    code_mode: featureTable(() => ({
      direct_only_tool_namespaces: orIgnored(texts),
      excluded_tool_namespaces: orIgnored(texts),
    })),
  })),
}));

export function exposed(tools: readonly Tool[], { layers }: Config, isCodeMode: boolean): readonly Tool[] {
  const lists = readSettings(ExposureSchema, layers).features?.code_mode ?? {};
  const { direct_only_tool_namespaces: directOnly = [], excluded_tool_namespaces: excluded = [] } = lists;
  return tools.flatMap((tool): Tool[] => {
    const namespace = tool.namespace ?? "functions";
    // A server's `omit_tools_from` can rule a direct declaration out, and that holds.
    const mayMove = tool.deferral === "allowed" || (isCodeMode && !tool.deferral);
    if (mayMove && directOnly.includes(namespace))
      return [{ ...tool, deferral: undefined, staysDirect: true }];
    return isCodeMode && !tool.staysDirect && excluded.includes(namespace) ? [] : [tool];
  });
}
