// Tools as the Responses API declares them.
import type { CallableSpec, FunctionSpec, ToolSpec, WebSearchOptions } from "../model.ts";
import { asFunction, isCallable } from "../portable.ts";
import type { WireSettings } from "../wire.ts";
import type { MemberTool, Tool, WebSearchTool } from "./api.ts";

type Namespace = NonNullable<FunctionSpec["namespace"]>;

const LITE_NAMESPACE: Namespace = { name: "functions", description: "" };

export function declarations(tools: readonly ToolSpec[], settings: WireSettings): Tool[] {
  if (settings.dialect === "plain") {
    return tools.filter(isCallable).map((tool) => ({ type: "function", ...asFunction(tool), strict: false }));
  }
  const declared: Tool[] = [];
  for (const tool of tools) {
    if (tool.kind === "webSearch") {
      declared.push(webSearchTool(tool, settings));
    } else if (tool.kind === "toolSearch" && settings.nativeToolSearch) {
      const { description, parameters } = tool;
      declared.push({ type: "tool_search", execution: "client", description, parameters });
    } else {
      const own = tool.kind === "toolSearch" ? undefined : tool.namespace;
      const namespace = own ?? (settings.responsesLite ? LITE_NAMESPACE : undefined);
      addTo(declared, namespace, memberTool(tool, settings.freeformTools));
    }
  }
  return declared;
}

/** For the result of a native tool search. */
export function deferredDeclarations(tools: readonly FunctionSpec[]): Tool[] {
  const declared: Tool[] = [];
  for (const tool of tools)
    addTo(declared, tool.namespace, { ...memberTool(tool, false), defer_loading: true });
  return declared;
}

/** A namespace stands where its first tool would. */
function addTo(declared: Tool[], namespace: Namespace | undefined, tool: MemberTool): void {
  const group = declared.find((other) => other.type === "namespace" && other.name === namespace?.name);
  if (!namespace) declared.push(tool);
  else if (group?.type === "namespace") group.tools.push(tool);
  else
    declared.push({
      type: "namespace",
      name: namespace.name,
      description: namespace.description,
      tools: [tool],
    });
}

function memberTool(tool: CallableSpec, hasFreeformTools: boolean): MemberTool {
  const { name, description } = tool;
  if (tool.kind === "freeform" && hasFreeformTools) {
    return {
      type: "custom",
      name,
      description,
      format: { type: "grammar", syntax: "lark", definition: tool.grammar },
    };
  }
  return { type: "function", ...asFunction(tool), name, strict: false };
}

function webSearchTool(options: WebSearchOptions, { searchesImages }: WireSettings): WebSearchTool {
  return {
    type: "web_search",
    external_web_access: options.access !== "cached",
    indexed_web_access: options.access === "indexed" || undefined,
    search_content_types: searchesImages ? ["text", "image"] : undefined,
    ...searchFilters(options),
  };
}

/** The hosted tool and the search endpoint spell these alike. */
export function searchFilters({
  allowedDomains,
  location,
  contextSize,
}: WebSearchOptions): Pick<WebSearchTool, "filters" | "user_location" | "search_context_size"> {
  return {
    filters: allowedDomains && { allowed_domains: [...allowedDomains] },
    user_location: location && { type: "approximate", ...location },
    search_context_size: contextSize,
  };
}
