// Listing, reading and searching memory files. Pure: a path that is not in the tree leads nowhere.
import { headOf } from "../../context/truncate.ts";
import { ToolError } from "../../tools/tool.ts";
import { pick, type Tree } from "./tree.ts";

const DEFAULT_RESULTS = 50;
const MAX_READ_BYTES = 32_000;

interface Paging {
  readonly path?: string;
  readonly cursor?: string;
  readonly max_results?: number;
}

interface Search extends Paging {
  readonly queries: readonly string[];
  readonly match_mode?: {
    readonly type: "any" | "all_on_same_line" | "all_within_lines";
    readonly line_count?: number;
  };
  readonly context_lines?: number;
  readonly case_sensitive?: boolean;
  readonly normalized?: boolean;
}

export function list(files: Tree, input: Paging): object {
  const place = tidy(input.path);
  const depth = place === "" ? 1 : place.split("/").length + 1;
  const paths = [...below(files, place).keys()].map((path) => path.split("/").slice(0, depth).join("/"));
  const all = [...new Set(paths)].map((path) => ({
    path,
    entry_type: files.has(path) ? "file" : "directory",
  }));
  const { items, ...rest } = pageOf(all, input);
  return { path: input.path ?? null, entries: items, ...rest };
}

export function read(files: Tree, input: { path: string; line_offset?: number; max_lines?: number }): object {
  const { path, line_offset: first = 1, max_lines: count = Number.POSITIVE_INFINITY } = input;
  const lines = files.get(tidy(path))?.split(/(?<=\n)/);
  if (!lines) throw new ToolError(`There is no memory file ${path}. List the files to see their paths.`);
  if (first > lines.length) throw new ToolError(`${path} has only ${lines.length} lines.`);
  const rest = lines.slice(first - 1);
  const content = headOf(Buffer.from(rest.slice(0, count).join("")), MAX_READ_BYTES).toString();
  return { path, start_line_number: first, content, truncated: content !== rest.join("") };
}

export function search(files: Tree, input: Search): object {
  const { queries, match_mode = { type: "any" } } = input;
  if (queries.length === 0 || queries.some((query) => fold(query, input).trim() === ""))
    throw new ToolError("Give at least one query, and none that is empty.");
  const all = [...below(files, tidy(input.path))].flatMap(([path, text]) => matchesIn(path, text, input));
  const { items, ...rest } = pageOf(all, input);
  return { queries, match_mode, path: input.path ?? null, matches: items, ...rest };
}

function matchesIn(path: string, text: string, input: Search): object[] {
  const { queries, match_mode: mode = { type: "any" }, context_lines: margin = 0 } = input;
  const span = mode.type === "all_within_lines" ? (mode.line_count ?? 1) : 1;
  const lines = text.split("\n");
  const hits = lines.map((line) => queries.filter((query) => fold(line, input).includes(fold(query, input))));
  return hits.flatMap((own, index) => {
    if (own.length === 0) return [];
    const near = hits.slice(index, index + span).flat();
    const matched = queries.filter((query) => near.includes(query));
    if (mode.type !== "any" && matched.length < queries.length) return [];
    const start = Math.max(index - margin, 0);
    return {
      path,
      match_line_number: index + 1,
      content_start_line_number: start + 1,
      content: lines.slice(start, index + span + margin).join("\n"),
      matched_queries: matched,
    };
  });
}

function fold(text: string, { case_sensitive, normalized }: Search): string {
  const cased = case_sensitive ? text : text.toLowerCase();
  return normalized ? cased.replace(/[^\p{L}\p{N}]/gu, "") : cased;
}

function tidy(path = ""): string {
  return path.replace(/^\.(\/|$)|\/$/g, "");
}

function below(files: Tree, place: string): Tree {
  if (place === "") return files;
  const found = pick(files, (path) => path === place || path.startsWith(`${place}/`));
  if (found.size === 0) throw new ToolError(`The memory has no ${place}. Paths are relative to its folder.`);
  return found;
}

function pageOf<Item>(
  all: readonly Item[],
  { cursor = "0", max_results: count = DEFAULT_RESULTS }: Paging,
): { items: Item[]; next_cursor: string | null; truncated: boolean } {
  if (!/^\d+$/.test(cursor))
    throw new ToolError("That is not a cursor. Use the one that the last page gave.");
  const end = Number(cursor) + count;
  const truncated = end < all.length;
  return { items: all.slice(Number(cursor), end), next_cursor: truncated ? String(end) : null, truncated };
}
