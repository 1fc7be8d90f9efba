// Estimates of what entries cost. The server's own count replaces them after each response.
import { estimateTokens } from "../base/text.ts";
import { tokensOfMedia } from "../model/media.ts";
import {
  type CallOutputEntry,
  type ContentPart,
  callInput,
  type HistoryEntry,
  isCall,
  isMedia,
  textOf,
  toolsIn,
} from "../protocol/history.ts";

const FRAMING_TOKENS = 4;
/** Encrypted text is base64, and padded. */
const CIPHER_BYTES_PER_BYTE = 2;

export function tokensOfText(text: string): number {
  return estimateTokens(Buffer.byteLength(text));
}

function tokensOfContent(content: string | readonly ContentPart[]): number {
  if (typeof content === "string") return tokensOfText(content);
  return content.reduce((sum, part) => sum + tokensBesideText(part), tokensOfText(textOf(content, "")));
}

function tokensBesideText(part: ContentPart): number {
  if (isMedia(part)) return tokensOfMedia(part);
  const cipher = part.type === "input_text" ? part.encrypted : undefined;
  return cipher ? estimateTokens(cipher.length / CIPHER_BYTES_PER_BYTE) : 0;
}

export function tokensOfEntry(entry: HistoryEntry): number {
  return FRAMING_TOKENS + tokensOfBody(entry);
}

export function tokensOfEntries(entries: readonly HistoryEntry[]): number {
  return entries.reduce((sum, entry) => sum + tokensOfEntry(entry), 0);
}

function tokensOfFoundTools(entry: CallOutputEntry): number {
  return toolsIn(entry).reduce((sum, tool) => sum + tokensOfText(JSON.stringify(tool)), 0);
}

function tokensOfBody(entry: HistoryEntry): number {
  if (isCall(entry)) return tokensOfText(entry.name + callInput(entry));
  if (entry.type === "message") return tokensOfContent(entry.content);
  if (entry.type === "opaque")
    return estimateTokens(JSON.stringify(entry.item).length / CIPHER_BYTES_PER_BYTE);
  if (entry.type !== "reasoning") return tokensOfContent(entry.output) + tokensOfFoundTools(entry);
  const plain = tokensOfText((entry.content ?? []).map(({ text }) => text).join(""));
  return plain || estimateTokens((entry.encrypted_content?.length ?? 0) / CIPHER_BYTES_PER_BYTE);
}
