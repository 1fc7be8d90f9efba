import { isRequest } from "../../context/compaction/kinds.ts";
import { truncateMiddle } from "../../context/truncate.ts";
import type { ProposedCall } from "../../protocol/extensions/auto-review.ts";
import { callInput, type HistoryEntry, isCall, isCallOutput, textOf } from "../../protocol/history.ts";

const USER_TOKENS = 2000;
const OTHER_TOKENS = 500;
const RECENT_USER_ENTRIES = 5;
const RECENT_OTHER_ENTRIES = 30;
/** A compaction keeps these as requests, but the user did not write them. */
const RELAYED = /^<(agent_task|review_request)>/;

interface Line {
  readonly from: "user" | "context" | "agent" | "call" | "result";
  readonly text: string;
}

/** The first request, the latest ones and the recent work, as JSON lines, so that no text can pose as a speaker. */
export function transcriptOf(history: readonly HistoryEntry[], earlier?: ProposedCall["earlier"]): string {
  const own = history.flatMap((entry) => lineOf(entry) ?? []);
  const lines = earlier ? behind(earlier, own) : own;
  const fromUser = lines.filter((line) => line.from === "user");
  const others = lines.filter((line) => line.from !== "user");
  const kept = new Set([
    fromUser[0],
    ...fromUser.slice(-RECENT_USER_ENTRIES),
    ...others.slice(-RECENT_OTHER_ENTRIES),
  ]);

  const shown = lines
    .filter((line) => kept.has(line))
    .map(({ from, text }) =>
      JSON.stringify({ from, text: truncateMiddle(text, from === "user" ? USER_TOKENS : OTHER_TOKENS) }),
    );
  const omitted = lines.length - shown.length;
  return [...(omitted > 0 ? [`(${omitted} earlier entries are left out.)`] : []), ...shown].join("\n");
}

/** Where another agent gave the thread its task, only what the user said to that agent has their authority. */
function behind(
  { messages, isIncomplete }: NonNullable<ProposedCall["earlier"]>,
  own: readonly Line[],
): Line[] {
  const gap: Line[] = isIncomplete ? [{ from: "context", text: "Part of the conversation is missing." }] : [];
  return [
    ...messages.map(({ role, text }): Line => ({ from: role === "user" ? "user" : "agent", text })),
    ...own.map((line): Line => (line.from === "user" ? { ...line, from: "context" } : line)),
    ...gap,
  ];
}

/** False once the user has said more, or a rewind or a compaction has taken the call out of the history. */
export function followsUsersLastWord(
  call: HistoryEntry | undefined,
  history: readonly HistoryEntry[],
): boolean {
  const isFromUser = (entry: HistoryEntry): boolean =>
    entry.type === "message" && lineOf(entry)?.from === "user";
  return call !== undefined && history.lastIndexOf(call) > history.findLastIndex(isFromUser);
}

function lineOf(entry: HistoryEntry): Line | undefined {
  if (isCall(entry)) return { from: "call", text: `${entry.name} ${callInput(entry)}` };
  if (isCallOutput(entry)) return { from: "result", text: textOf(entry.output) };
  if (entry.type !== "message" || entry.role === "developer") return undefined;
  const text = textOf(entry.content);
  if (entry.role === "assistant") return { from: "agent", text };
  return { from: isRequest(entry) && !RELAYED.test(text) ? "user" : "context", text };
}

/** Whether the transcript shows all of the latest call. */
export function showsLatestCallWhole(history: readonly HistoryEntry[]): boolean {
  const call = history.findLast(isCall);
  const text = (call && lineOf(call)?.text) ?? "";
  return truncateMiddle(text, OTHER_TOKENS) === text;
}
