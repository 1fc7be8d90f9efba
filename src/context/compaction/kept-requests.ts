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

/** The requests; and in the room that they leave, the newest directions that came after the last of them. */
export function keptMessages(history: readonly HistoryEntry[], budget: number): MessageEntry[] {
  const requests = keptRequests(history, budget);
  const directions = history.slice(history.findLastIndex(isRequest) + 1).filter(isDirection);
  let left = Math.min(budget - tokensOfEntries(requests), MAX_DIRECTION_TOKENS);
  const kept: MessageEntry[] = [];
  for (const direction of directions.reverse()) {
    left -= tokensOfEntry(direction);
    if (left < 0) break;
    kept.unshift(direction);
  }
  return [...requests, ...kept];
}

/** The first request always; then the others, newest first, while the budget lasts. In their own order. */
export function keptRequests(history: readonly HistoryEntry[], budget: number): MessageEntry[] {
  const [first, ...later] = history.filter(isRequest);
  if (!first) return [];

  const reserved = Math.min(tokensOfEntry(first), Math.floor(budget / 2));
  let left = budget - reserved;
  const kept: MessageEntry[] = [];
  for (const request of later.reverse()) {
    if (left < Math.min(tokensOfEntry(request), MIN_TOKENS)) break;
    const fitted = fitRequest(request, left);
    kept.unshift(fitted);
    left -= tokensOfEntry(fitted);
    if (fitted !== request) break;
  }
  return [fitRequest(first, reserved + Math.max(left, 0)), ...kept];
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
