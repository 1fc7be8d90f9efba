// Which of the user's requests, and which directions from others, outlive a compaction.
import { type ContentPart, type HistoryEntry, type MessageEntry, textOf } from "../../protocol/history.ts";
import { IMAGE_TOKENS, tokensOfEntries, tokensOfEntry, tokensOfText } from "../tokens.ts";
import { truncateMiddle } from "../truncate.ts";
import { isDirection, isRequest } from "./kinds.ts";

/** A shorter stump of a request would say nothing. */
const MIN_TOKENS = 100;
/** For the note of what was cut, so that a request that was cut once is not cut again. */
const MARGIN_TOKENS = 32;
/** Directions are often many and alike, and the summary covers them too. */
const MAX_DIRECTION_TOKENS = 2000;
const IMAGE_GONE: ContentPart = { type: "input_text", text: "[This image no longer fits the context.]" };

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

/** The text has the first claim on the room, and then the images, the last one first. */
export function fitRequest(request: MessageEntry, room: number): MessageEntry {
  if (tokensOfEntry(request) <= room) return request;

  const text = textOf(request.content);
  const textRoom = Math.max(room, MIN_TOKENS) - MARGIN_TOKENS;
  if (tokensOfText(text) > textRoom)
    return { ...request, content: [{ type: "input_text", text: truncateMiddle(text, textRoom) }] };

  const images = request.content.filter(({ type }) => type === "input_image");
  const fitting = Math.floor((textRoom - tokensOfText(text)) / IMAGE_TOKENS);
  const dropped = new Set(images.slice(0, Math.max(images.length - fitting, 0)));
  return { ...request, content: request.content.map((part) => (dropped.has(part) ? IMAGE_GONE : part)) };
}
