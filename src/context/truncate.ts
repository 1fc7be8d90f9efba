import { BYTES_PER_TOKEN, estimateTokens } from "../base/text.ts";

function isContinuationByte(byte: number | undefined): boolean {
  return byte !== undefined && (byte & 0xc0) === 0x80;
}

/** The longest start of `bytes` that is at most `limit` long and splits no character. */
export function headOf(bytes: Buffer, limit: number): Buffer {
  let end = Math.min(limit, bytes.length);
  for (let steps = 0; steps < 3 && end > 0 && isContinuationByte(bytes[end]); steps++) end--;
  return bytes.subarray(0, end);
}

/** The longest end of `bytes` that is at most `limit` long and splits no character. */
function tailOf(bytes: Buffer, limit: number): Buffer {
  let start = Math.max(bytes.length - limit, 0);
  for (let steps = 0; steps < 3 && isContinuationByte(bytes[start]); steps++) start++;
  return bytes.subarray(start);
}

/**
 * Cuts the middle out of a text that is over `tokenLimit`. `omittedBytes` counts what was already dropped from
 * the middle of it.
 */
export function truncateMiddle(text: string, tokenLimit: number, omittedBytes = 0): string {
  const byteLimit = tokenLimit * BYTES_PER_TOKEN;
  if (omittedBytes === 0 && Buffer.byteLength(text) <= byteLimit) return text;

  const bytes = Buffer.from(text);
  const half = Math.floor(Math.min(byteLimit, bytes.length) / 2);
  const [head, tail] = [headOf(bytes, half), tailOf(bytes, half)];
  const cutTokens = estimateTokens(bytes.length + omittedBytes - head.length - tail.length);
  return `${head}…${cutTokens} tokens truncated…${tail}`;
}
