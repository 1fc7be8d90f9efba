// Shortens a history that is too long even to be summarised.
import { isFromModel } from "../../model/request-body.ts";
import { type HistoryEntry, isMedia, mapParts } from "../../protocol/history.ts";
import { tokensOfEntries } from "../tokens.ts";
import { truncateMiddle } from "../truncate.ts";
import { keptRequests } from "./kept-requests.ts";
import { isOpaqueSummary, isSummary } from "./kinds.ts";

/**
 * About `tokenLimit` tokens of it: the newest rounds, behind the requests and the summary that came before them.
 * Rounds go whole, so each call keeps its result.
 */
export function trimOldest(history: readonly HistoryEntry[], tokenLimit: number): readonly HistoryEntry[] {
  if (tokensOfEntries(history) <= tokenLimit) return history;

  const quarter = Math.floor(tokenLimit / 4);
  const start = startOfNewestRounds(history, tokenLimit - 2 * quarter);
  const older = history.slice(0, start);
  const summaries = older.filter((entry) => isSummary(entry) || isOpaqueSummary(entry)).slice(-1);
  return [
    ...keptRequests(older, quarter),
    ...summaries.map((summary) => shortened(summary, quarter)),
    ...history.slice(start),
  ];
}

function startOfNewestRounds(history: readonly HistoryEntry[], tokenLimit: number): number {
  let start = history.length;
  let tokens = 0;
  for (let index = start - 1; index > 0; index--) {
    const entry = history[index];
    if (!entry || !isFromModel(entry) || isFromModel(history[index - 1])) continue;
    tokens += tokensOfEntries(history.slice(index, start));
    if (tokens > tokenLimit) break;
    start = index;
  }
  return start;
}

function shortened(entry: HistoryEntry, tokenLimit: number): HistoryEntry {
  return mapParts(entry, (part) =>
    isMedia(part) ? part : { ...part, text: truncateMiddle(part.text, tokenLimit) },
  );
}
