// What `web.run` takes, in the form that OpenAI's search endpoint reads.
import * as v from "valibot";
import { optional } from "../../tools/function-tool.ts";

const Query = v.object({
  q: v.string(),
  domains: optional(v.array(v.string()), "Search only these."),
  recency: optional(v.number(), "Only pages from this many last days."),
});
const ref_id = v.pipe(v.string(), v.description("The id of an earlier result, or a URL."));

export const Commands = v.object({
  search_query: optional(v.array(Query), "Searches for pages."),
  image_query: optional(v.array(Query), "Searches for images."),
  open: optional(v.array(v.object({ ref_id, lineno: v.optional(v.number()) })), "Reads a page, from a line."),
  click: optional(v.array(v.object({ ref_id, id: v.number() })), "Follows a page's numbered link."),
  find: optional(v.array(v.object({ ref_id, pattern: v.string() })), "Finds text in a page."),
  screenshot: optional(v.array(v.object({ ref_id, pageno: v.number() })), "Shows a page of a PDF, from 0."),
  response_length: v.optional(v.picklist(["short", "medium", "long"])),
});
export type Commands = v.InferOutput<typeof Commands>;

/** What the user is shown, as a hosted search would describe it. */
export function actionOf({ search_query = [], image_query = [], open = [], find = [] }: Commands): object {
  const queries = [...search_query, ...image_query].map(({ q }) => q);
  if (queries.length > 1) return { type: "search", queries };
  if (queries.length === 1) return { type: "search", query: queries[0] };
  if (open[0]) return { type: "open_page", url: open[0].ref_id };
  return find[0]
    ? { type: "find_in_page", url: find[0].ref_id, pattern: find[0].pattern }
    : { type: "other" };
}
