// A web search as an item, whether the provider ran it inside a response or Tiro asked for it.
import * as v from "valibot";
import type { HistoryEntry } from "./history.ts";
import type { Item } from "./items.ts";

type WebSearchItem = Extract<Item, { type: "webSearch" }>;

const Text = v.fallback(v.optional(v.string()), undefined);
const Action = v.object({
  query: Text,
  queries: v.fallback(v.array(v.string()), []),
  url: Text,
  pattern: Text,
});

/** `action` has the Responses API's form, such as `{ type: "search", query }`. */
export function webSearchItem(id: string, action: unknown = { type: "other" }): WebSearchItem {
  return { type: "webSearch", id, query: describeAction(action), action };
}

/** The item for a search that the provider ran. Undefined for any other entry. */
export function hostedSearchItem(entry: HistoryEntry, fallbackId: string): WebSearchItem | undefined {
  if (entry.type !== "opaque" || entry.item.type !== "web_search_call") return undefined;
  const { id, action } = entry.item;
  return webSearchItem(typeof id === "string" ? id : fallbackId, action ?? undefined);
}

function describeAction(action: unknown): string {
  const { success, output } = v.safeParse(Action, action);
  if (!success) return "";
  const { query, queries, url, pattern } = output;
  if (pattern) return url ? `'${pattern}' in ${url}` : `'${pattern}'`;
  return query || (queries.length > 1 ? `${queries[0]} ...` : queries[0]) || url || "";
}
