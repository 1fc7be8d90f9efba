import { isUtf16, readEncoded } from "./encoding.ts";
import { diffLines, type Run } from "./line-diff.ts";

const CONTEXT_LINES = 3;
const LF = 0x0a;
const BINARY_PROBE_BYTES = 8000;

/** The hunks of a unified diff, without file headers, for display. Empty when nothing changed. */
export function unifiedHunks(before: Buffer, after: Buffer): string {
  if (before.equals(after)) return "";
  const oldBytes = asUtf8(before);
  const newBytes = asUtf8(after);
  if (isBinary(oldBytes) || isBinary(newBytes)) {
    return `Binary content changed from ${before.length} to ${after.length} bytes\n`;
  }

  const head = commonHeadLength(oldBytes, newBytes);
  const tail = commonTailLength(oldBytes.subarray(head), newBytes.subarray(head));
  const oldEnd = oldBytes.length - tail;
  const above = lastLines(oldBytes, head);
  const runs: Run[] = [
    { mark: " ", lines: above },
    ...diffLines(splitLines(oldBytes, head, oldEnd), splitLines(newBytes, head, newBytes.length - tail)),
    { mark: " ", lines: firstLines(oldBytes, oldEnd) },
  ];
  const headLineCount = countLineEnds(oldBytes.toString("latin1", 0, head));
  return Buffer.from(formatHunks(runs, headLineCount - above.length), "latin1").toString();
}

function countLineEnds(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

function asUtf8(bytes: Buffer): Buffer {
  return isUtf16(bytes) ? Buffer.from(readEncoded(bytes).text) : bytes;
}

function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, BINARY_PROBE_BYTES).includes(0);
}

/** In bytes, of whole lines. */
function commonHeadLength(a: Buffer, b: Buffer): number {
  const length = commonLength(a, b, (bytes, from, to) => bytes.subarray(from, to));
  return a.subarray(0, length).lastIndexOf(LF) + 1;
}

/** In bytes, of whole lines. */
function commonTailLength(a: Buffer, b: Buffer): number {
  const length = commonLength(a, b, (bytes, from, to) =>
    bytes.subarray(bytes.length - to, bytes.length - from),
  );
  const startsLine = (bytes: Buffer): boolean => length === bytes.length || bytes.at(-length - 1) === LF;
  if (startsLine(a) && startsLine(b)) return length;
  const lineEnd = a.indexOf(LF, a.length - length);
  return lineEnd < 0 ? 0 : a.length - lineEnd - 1;
}

/** Bisects with native comparisons, which beat a loop over bytes that has not been compiled yet. */
function commonLength(
  a: Buffer,
  b: Buffer,
  part: (bytes: Buffer, from: number, to: number) => Buffer,
): number {
  let low = 0;
  let high = Math.min(a.length, b.length);
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (part(a, low, middle).equals(part(b, low, middle))) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Each line keeps its line end and has one character per byte, so no change is hidden. */
function splitLines(bytes: Buffer, start: number, end: number): string[] {
  return bytes.toString("latin1", start, end).match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function lastLines(bytes: Buffer, end: number): string[] {
  let start = end;
  for (let count = 0; count < CONTEXT_LINES && start > 0; count++) {
    start = bytes.subarray(0, start - 1).lastIndexOf(LF) + 1;
  }
  return splitLines(bytes, start, end);
}

function firstLines(bytes: Buffer, start: number): string[] {
  let end = start;
  for (let count = 0; count < CONTEXT_LINES; count++) end = bytes.indexOf(LF, end) + 1 || bytes.length;
  return splitLines(bytes, start, end);
}

function formatHunks(runs: readonly Run[], linesSkipped: number): string {
  const rows = runs.flatMap(({ mark, lines }) => lines.map((line) => mark + line));
  let oldLine = linesSkipped;
  let newLine = linesSkipped;
  let next = 0;
  let output = "";
  for (const { start, end } of hunkRanges(rows)) {
    oldLine += start - next;
    newLine += start - next;
    const body = rows.slice(start, end);
    const oldCount = body.filter((row) => !row.startsWith("+")).length;
    const newCount = body.filter((row) => !row.startsWith("-")).length;
    output += `@@ -${formatRange(oldLine, oldCount)} +${formatRange(newLine, newCount)} @@\n`;
    output += body
      .map((row) => (row.endsWith("\n") ? row : `${row}\n\\ No newline at end of file\n`))
      .join("");
    oldLine += oldCount;
    newLine += newCount;
    next = end;
  }
  return output;
}

/** The changed rows with their context. Ranges that touch become one. */
function hunkRanges(rows: readonly string[]): { start: number; end: number }[] {
  const ranges: { start: number; end: number }[] = [];
  for (const [index, row] of rows.entries()) {
    if (row.startsWith(" ")) continue;
    const start = Math.max(0, index - CONTEXT_LINES);
    const end = index + 1 + CONTEXT_LINES;
    const last = ranges.at(-1);
    if (last && start <= last.end) last.end = end;
    else ranges.push({ start, end });
  }
  return ranges;
}

function formatRange(linesBefore: number, count: number): string {
  if (count === 0) return `${linesBefore},0`;
  return count === 1 ? `${linesBefore + 1}` : `${linesBefore + 1},${count}`;
}
