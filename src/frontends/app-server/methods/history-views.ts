// Other views of a thread's history: where a text occurs, all of it in one line, and what a folded turn holds.
import * as v from "valibot";
import { type Item, textOfInput } from "../../../protocol/items.ts";
import type { StoredTurn } from "../../../protocol/stored-threads.ts";
import { codexInput, codexItem } from "../codex/items.ts";
import { codexTurn, seconds } from "../codex/shapes.ts";
import { historyNow } from "./history.ts";
import { AboutThread, type Methods, maybeText, method, Paged, shortText } from "./method.ts";
import { pageOf } from "./paging.ts";

const PAGE_SIZE = 100;
const SNIPPET_MARGIN = 60;

const PageOfThread = v.object({ ...AboutThread.entries, ...Paged.entries });
const Search = v.object({
  ...PageOfThread.entries,
  searchTerm: v.pipe(
    shortText,
    v.check((term) => term.trim() !== "", "more than white space"),
  ),
});
const maybeWord = v.fallback(v.nullable(v.string()), null);
const SearchAction = v.fallback(
  v.object({ query: maybeWord, queries: v.fallback(v.array(v.string()), []), url: maybeWord }),
  { query: null, queries: [], url: null },
);

export const HISTORY_VIEW_METHODS: Methods = {
  "thread/searchOccurrences": method(Search, async (params, call) => {
    const { turns } = await historyNow(params.threadId, call);
    // Lower-casing can change a text's length, which would shift the ranges.
    const pattern = new RegExp(params.searchTerm.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "giu");
    const all = turns.flatMap(({ id, items }) => items.flatMap((item) => occurrences(pattern, item, id)));
    const keyOf = ({ turnId, itemId, start }: Occurrence): string => `${turnId}/${itemId}/${start}`;
    const { data, nextCursor } = pageOf(all, keyOf, params, PAGE_SIZE);
    return { data: data.map(codexOccurrence), nextCursor };
  }),

  // The first page is the end of the thread, and each page reads forwards.
  "thread/timeline/list": method(PageOfThread, async (params, call) => {
    const { summary, turns } = await historyNow(params.threadId, call);
    const all = turns
      .flatMap((turn) => timelineOf(turn, summary.cwd))
      .map((show, position) => ({ show, position }));
    const { data, nextCursor } = pageOf(all.reverse(), ({ position }) => String(position), params, PAGE_SIZE);
    const entries = data.reverse().map(({ show, position }) => ({ ...show(), position }));
    return { data: entries, nextCursor, activeRealtimeSessionAtPageStart: null };
  }),

  "thread/metadata/list": method(
    v.object({ ...PageOfThread.entries, turnId: maybeText }),
    async (params, call) => {
      const { turns } = await historyNow(params.threadId, call);
      const chosen = turns.filter(({ id }) => id === (params.turnId ?? id)).reverse();
      const { data, nextCursor } = pageOf(chosen.flatMap(factsOf), ({ key }) => key, params, PAGE_SIZE);
      return { data: data.map(({ key, ...fact }) => fact), nextCursor, unavailableTurnIds: [] };
    },
  ),
};

interface Occurrence {
  readonly turnId: string;
  readonly itemId: string;
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

function occurrences(pattern: RegExp, item: Item, turnId: string): Occurrence[] {
  const answer = item.type === "agentMessage" && item.phase !== "commentary" ? item.text : "";
  const text = item.type === "userMessage" ? textOfInput(item.content) : answer;
  return Array.from(text.matchAll(pattern), ({ 0: found, index: start }) => {
    return { turnId, itemId: item.id, text, start, end: start + found.length };
  });
}

function codexOccurrence({ turnId, itemId, text, start, end }: Occurrence): object {
  // A cut can leave half of a character at either end.
  const before = text.slice(Math.max(start - SNIPPET_MARGIN, 0), start).replace(/^[\udc00-\udfff]/, "");
  const rest = text.slice(start, end + SNIPPET_MARGIN).replace(/[\ud800-\udbff]$/, "");
  const snippetMatchRange = { start: before.length, end: before.length + end - start };
  return { turnId, itemId, snippet: before + rest, snippetMatchRange, turnCursor: turnId };
}

/** Each entry is made only if its page is asked for. */
function timelineOf(turn: StoredTurn, cwd: string): (() => object)[] {
  const turnId = turn.id;
  const start = (): object => ({ type: "turnStarted", turnId, startedAt: seconds(turn.startedAt) });
  const items = turn.items.map((item) => () => ({ type: "item", turnId, item: codexItem(item, { cwd }) }));
  const end = (): object => {
    const { id, items, itemsView, ...outcome }: Record<string, unknown> = {
      ...codexTurn(turn, "notLoaded", cwd),
    };
    return { type: "turnCompleted", turnId, ...outcome };
  };
  return turn.status === "inProgress" ? [start, ...items] : [start, ...items, end];
}

function factsOf({ id: turnId, items }: StoredTurn): { key: string; [field: string]: unknown }[] {
  const request = items.find(({ type }) => type === "userMessage");
  return items.flatMap((item, firstSeenOrdinal) =>
    (item === request ? [] : recordsOf(item)).map((record, index) => {
      return {
        key: `${turnId}/${item.id}/${index}`,
        turnId,
        sourceItemId: item.id,
        firstSeenOrdinal,
        record,
      };
    }),
  );
}

function recordsOf(item: Item): object[] {
  if (item.type === "webSearch") {
    const { query, queries, url } = v.parse(SearchAction, item.action);
    return [{ type: "webSearch", query, queries, viewedUrl: url, links: [] }];
  }
  if (item.type !== "userMessage") return [];
  return item.content.map((input, contentIndex) =>
    input.type === "image"
      ? { type: "steerInlineImage", contentIndex }
      : { type: "steer", contentIndex, input: codexInput(input) },
  );
}
