// The summary that needs no model.
import { callInput, type HistoryEntry, isCall, isCallOutput, textOf } from "../../protocol/history.ts";
import { tokensOfText } from "../tokens.ts";
import { truncateMiddle } from "../truncate.ts";
import { isSummary } from "./kinds.ts";
import { summaryText } from "./summary.ts";

const LINE_TOKENS = 120;

/** The earlier summary, if there is one, and as many of the latest steps as fit, each cut short. */
export function digestOf(history: readonly HistoryEntry[], tokenLimit: number): string {
  const summary = history.findLast(isSummary);
  const earlier = summary ? truncateMiddle(summaryText(summary), Math.floor(tokenLimit / 2)) : "";
  let left = tokenLimit - tokensOfText(earlier);
  const lines: string[] = [];
  for (const entry of history.toReversed()) {
    const line = truncateMiddle(lineOf(entry), LINE_TOKENS);
    left -= tokensOfText(line);
    if (left < 0) break;
    if (line) lines.unshift(line);
  }
  const heading = "No summary could be written. These are the latest steps, cut short:";
  return [earlier, heading, ...lines].filter(Boolean).join("\n");
}

function lineOf(entry: HistoryEntry): string {
  if (isCall(entry)) return `You called ${entry.name}: ${callInput(entry)}`;
  if (isCallOutput(entry)) return `Result: ${textOf(entry.output)}`;
  return entry.type === "message" && entry.role === "assistant" ? `You said: ${textOf(entry.content)}` : "";
}
