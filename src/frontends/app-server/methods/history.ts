// Reading a thread's turns and items, without loading it.
import * as v from "valibot";
import type { Item } from "../../../protocol/items.ts";
import type { StoredTurn } from "../../../protocol/stored-threads.ts";
import { ReadStates } from "../../../store/details/read-states.ts";
import { codexItem } from "../codex/items.ts";
import { codexTurn } from "../codex/shapes.ts";
import { codexThread } from "../codex/thread.ts";
import { type Call, type Methods, maybeFlag, maybeText, method, Paged } from "./method.ts";
import { pageOf } from "./paging.ts";
import { type History, readHistory, readSummary, turnsNow } from "./thread-summary.ts";

const PAGE_SIZE = 25;

const PageOfThread = {
  threadId: v.string(),
  ...Paged.entries,
  sortDirection: v.nullish(v.picklist(["asc", "desc"])),
};

interface Entry {
  readonly turnId: string;
  readonly item: Item;
}

export const HISTORY_METHODS: Methods = {
  "thread/read": method(
    v.object({ threadId: v.string(), includeTurns: maybeFlag }),
    async ({ threadId, includeTurns }, call) => {
      const { summary, turns } = includeTurns
        ? await historyNow(threadId, call)
        : { summary: await readSummary(threadId, call), turns: [] };
      const shown = turns.map((turn) => codexTurn(turn, "full", summary.cwd));
      if (includeTurns) noteWholeHistory("Leave out `includeTurns`", call);
      const readState = summary.path === null ? null : new ReadStates(call.homes.tiro).of(summary.id);
      return { thread: codexThread(summary, call, shown), readState };
    },
  ),

  "thread/turns/list": method(
    v.object({
      ...PageOfThread,
      itemsView: v.nullish(v.picklist(["notLoaded", "summary", "full"]), "summary"),
    }),
    async (params, call) => {
      const { summary, turns } = await historyNow(params.threadId, call);
      const ordered = params.sortDirection === "asc" ? turns : turns.toReversed();
      const page = pageOf(ordered, ({ id }) => id, params, PAGE_SIZE);
      return { ...page, data: page.data.map((turn) => codexTurn(turn, params.itemsView, summary.cwd)) };
    },
  ),

  "thread/items/list": method(v.object({ ...PageOfThread, turnId: maybeText }), async (params, call) => {
    const { summary, turns } = await historyNow(params.threadId, call);
    const entries = entriesOf(turns.filter(({ id }) => id === (params.turnId ?? id)));
    const page = pageOf(
      params.sortDirection === "desc" ? entries.reverse() : entries,
      keyOf,
      params,
      PAGE_SIZE,
    );
    return { ...page, data: page.data.map((entry) => codexEntry(entry, summary.cwd)) };
  }),

  "thread/items/read": method(
    v.object({ threadId: v.string(), turnId: v.string(), itemIds: v.array(v.string()) }),
    async ({ threadId, turnId, itemIds }, call) => {
      const { summary, turns } = await historyNow(threadId, call);
      const entries = entriesOf(turns.filter(({ id }) => id === turnId));
      const wanted = entries.filter(({ item }) => itemIds.includes(item.id));
      return { data: wanted.map((entry) => codexEntry(entry, summary.cwd)) };
    },
  ),
};

/** Tiro goes on sending it. Codex may not, and whoever writes a client for both should know. */
export function noteWholeHistory(advice: string, { connection }: Call): void {
  connection.notify("deprecationNotice", {
    summary: "The protocol deprecates reading a thread's whole history in one answer.",
    details: `${advice}, and read pages with thread/turns/list and thread/items/list.`,
  });
}

/** Where a client starts to read these turns from their end. */
export function backwardsCursors(turns: readonly StoredTurn[]): object {
  const last = entriesOf(turns).at(-1);
  return { turnsBackwardsCursor: turns.at(-1)?.id ?? null, itemsBackwardsCursor: last ? keyOf(last) : null };
}

export async function historyNow(threadId: string, call: Call): Promise<History> {
  const history = await readHistory(threadId, call);
  return { ...history, turns: turnsNow(history, call.threads.find(threadId)) };
}

function entriesOf(turns: readonly StoredTurn[]): Entry[] {
  return turns.flatMap(({ id, items }) => items.map((item) => ({ turnId: id, item })));
}

function codexEntry({ turnId, item }: Entry, cwd: string): object {
  return { turnId, item: codexItem(item, { cwd }) };
}

/** Some servers give the same ids to the items of each turn. */
function keyOf({ turnId, item }: Entry): string {
  return `${turnId}/${item.id}`;
}
