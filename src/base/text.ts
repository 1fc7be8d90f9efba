import { spellOut } from "./printable.ts";

/** UTF-8 or UTF-16 text, without its byte-order mark. */
export function decodeText(bytes: Uint8Array): string {
  const isUtf16 = bytes[0] === 0xff && bytes[1] === 0xfe;
  return new TextDecoder(isUtf16 ? "utf-16le" : "utf-8").decode(bytes);
}

/** A file that a person wrote, read as if it had been saved with LF line ends. */
export function decodeUserText(bytes: Uint8Array): string {
  return decodeText(bytes).replace(/\r\n?/g, "\n");
}

export const BYTES_PER_TOKEN = 4;

export function estimateTokens(byteCount: number): number {
  return Math.ceil(byteCount / BYTES_PER_TOKEN);
}

/** Joins words into text that is safe to show, and that bash splits back into the same words. */
export function shellJoin(words: readonly string[]): string {
  return words.map(shellQuote).join(" ");
}

function shellQuote(word: string): string {
  if (/^[\w@%+=:,./-]+$/.test(word)) return word;
  if (spellOut(word) === word) return `'${word.replaceAll("'", "'\\''")}'`;
  return `$'${spellOut(word.replace(/[\\']/g, "\\$&"))}'`;
}

export function escapeXml(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
