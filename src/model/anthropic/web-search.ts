// Anthropic's hosted search. A search and its result become one entry, shaped like the Responses API's.
import type { ContentBlockParam, WebSearchTool20250305 } from "@anthropic-ai/sdk/resources/messages";
import * as v from "valibot";
import type { OpaqueEntry } from "../../protocol/history.ts";
import type { WebSearchSpec } from "../model.ts";
import type { Block } from "./events.ts";

const Query = v.object({ query: v.string() });

export function webSearchTool({ allowedDomains, location }: WebSearchSpec): WebSearchTool20250305 {
  return {
    type: "web_search_20250305",
    name: "web_search",
    allowed_domains: allowedDomains && [...allowedDomains],
    user_location: location && { type: "approximate", ...location },
  };
}

/** The result is encrypted for the provider, and is all that the model will later know of the pages. */
export function searchEntry(
  input: unknown,
  { tool_use_id: id, content }: Block,
  provider: string,
): OpaqueEntry {
  const item = {
    type: "web_search_call",
    id,
    status: Array.isArray(content) ? "completed" : "failed",
    action: v.is(Query, input) ? { type: "search", query: input.query } : { type: "other" },
    provider,
    anthropic_blocks: [
      { type: "server_tool_use", id, name: "web_search", input },
      { type: "web_search_tool_result", tool_use_id: id, content },
    ],
  };
  return { type: "opaque", item };
}

/** They go back as the server sent them. */
export function searchBlocks({ item }: OpaqueEntry): ContentBlockParam[] {
  return Array.isArray(item.anthropic_blocks) ? item.anthropic_blocks : [];
}
