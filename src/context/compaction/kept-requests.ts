// Which of the user's requests, and which directions from others, outlive a compaction.
import { tokensOfMedia } from "../../model/media.ts";
import {
  type ContentPart,
  type HistoryEntry,
  isMedia,
  type MediaPart,
  type MessageEntry,
  textOf,
} from "../../protocol/history.ts";
import { tokensOfEntries, tokensOfEntry, tokensOfText } from "../tokens.ts";
import { truncateMiddle } from "../truncate.ts";
import { isDirection, isRequest } from "./kinds.ts";

/** A shorter stump of a request would say nothing. */
const MIN_TOKENS = 100;
/** For the note of what was cut, so that a request that was cut once is not cut again. */
const MARGIN_TOKENS = 32;
/** Directions are often many and alike, and the summary covers them too. */
const MAX_DIRECTION_TOKENS = 2000;

export interface Keeping {
  /** Otherwise only a few are kept, and only those that came after the last request. */
  readonly keepsAllDirections?: boolean;
  isFromClient?(entry: MessageEntry): boolean;
}

/** A message as it is kept, by the original that gives it its place. */
type Kept = Map<HistoryEntry, MessageEntry>;

/** The requests; and in the room that they leave, a client's messages and then directions. In their own order. */
export function keptMessages(
  history: readonly HistoryEntry[],
  budget: number,
  keeping: Keeping = {},
): MessageEntry[] {
  const kept = fitRequests(history, budget);
  const left = (): number => budget - tokensOfEntries([...kept.values()]);
  keepNewest(messagesIn(history, keeping.isFromClient), left(), kept);
  if (keeping.keepsAllDirections) {
    keepNewest(history.filter(isDirection), left(), kept);
  } else {
    const recent = history.slice(history.findLastIndex(isRequest) + 1);
    keepNewest(recent.filter(isDirection), Math.min(left(), MAX_DIRECTION_TOKENS), kept);
  }
  return inOrder(history, kept);
}

/** The latest request, and a client's messages. */
export function keptForFreshWindow(
  history: readonly HistoryEntry[],
  budget: number,
  isFromClient: Keeping["isFromClient"],
): MessageEntry[] {
  const latest = history.findLast(isRequest);
  const kept: Kept = new Map(latest && [[latest, fitRequest(latest, budget)]]);
  keepNewest(messagesIn(history, isFromClient), budget - tokensOfEntries([...kept.values()]), kept);
  return inOrder(history, kept);
}

export function keptRequests(history: readonly HistoryEntry[], budget: number): MessageEntry[] {
  return inOrder(history, fitRequests(history, budget));
}

function messagesIn(history: readonly HistoryEntry[], isWanted: Keeping["isFromClient"]): MessageEntry[] {
  return history.filter((entry) => entry.type === "message").filter((entry) => isWanted?.(entry));
}

function keepNewest(messages: readonly MessageEntry[], budget: number, kept: Kept): void {
  let left = budget;
  for (const message of messages.toReversed()) {
    left -= tokensOfEntry(message);
    if (left < 0) return;
    kept.set(message, message);
  }
}

function inOrder(history: readonly HistoryEntry[], kept: Kept): MessageEntry[] {
  return history.flatMap((entry) => kept.get(entry) ?? []);
}

/** The first request always; then the others, newest first, while the budget lasts. */
function fitRequests(history: readonly HistoryEntry[], budget: number): Kept {
  const kept: Kept = new Map();
  const [first, ...later] = history.filter(isRequest);
  if (!first) return kept;

  const reserved = Math.min(tokensOfEntry(first), Math.floor(budget / 2));
  let left = budget - reserved;
  for (const request of later.reverse()) {
    if (left < Math.min(tokensOfEntry(request), MIN_TOKENS)) break;
    const fitted = fitRequest(request, left);
    kept.set(request, fitted);
    left -= tokensOfEntry(fitted);
    if (fitted !== request) break;
  }
  return kept.set(first, fitRequest(first, reserved + Math.max(left, 0)));
}

/** The text has the first claim on the room, and then the images and audio, the last one first. */
export function fitRequest(request: MessageEntry, room: number): MessageEntry {
  if (tokensOfEntry(request) <= room) return request;

  const text = textOf(request.content);
  const textRoom = Math.max(room, MIN_TOKENS) - MARGIN_TOKENS;
  if (tokensOfText(text) > textRoom)
    return { ...request, content: [{ type: "input_text", text: truncateMiddle(text, textRoom) }] };

  let left = textRoom - tokensOfText(text);
  const fitted = request.content.toReversed().map((part) => {
    if (!isMedia(part)) return part;
    if (tokensOfMedia(part) > left) return noteOfLoss(part);
    left -= tokensOfMedia(part);
    return part;
  });
  return { ...request, content: fitted.reverse() };
}

function noteOfLoss({ type }: MediaPart): ContentPart {
  const what = type === "input_image" ? "image" : "audio";
  return { type: "input_text", text: `[This ${what} no longer fits the context.]` };
}
