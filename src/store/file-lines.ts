import { isAscii } from "node:buffer";
import { closeSync, constants, openSync, readSync } from "node:fs";
import { COMPRESSED_ENDING, unpackedChunks, unreadable } from "./compressed.ts";

const NEWLINE = 0x0a;
const FIRST_CHUNK_BYTES = 64 * 1024;
const MAX_LINE_MIB = 256;
// A FIFO in a file's place then fails at the first read, and does not hold the open for good.
const READ_FLAGS = constants.O_RDONLY | constants.O_NONBLOCK;

export interface FileLine {
  readonly text: string;
  /** Where its bytes are in the file, once that is unpacked. */
  readonly offset: number;
  readonly length: number;
}

/** Reads little further than the caller asks, and holds little more than one line at a time. */
export function* linesFrom(fd: number, start = 0): Generator<FileLine> {
  for (const batch of batchesFrom(fd, start)) yield* batch;
}

export function* fileLines(path: string): Generator<FileLine> {
  for (const batch of fileBatches(path)) yield* batch;
}

/** The lines of each read together. For a whole file, that is quicker than a generator's step for each. */
export function* fileBatches(path: string): Generator<FileLine[]> {
  const fd = openSync(path, READ_FLAGS);
  try {
    yield* path.endsWith(COMPRESSED_ENDING) ? batchesOf(unpackedChunks(fd)) : batchesFrom(fd, 0);
  } finally {
    closeSync(fd);
  }
}

function* batchesFrom(fd: number, start: number): Generator<FileLine[]> {
  let buffer = Buffer.allocUnsafe(FIRST_CHUNK_BYTES);
  for (let offset = start; ; ) {
    const length = readSync(fd, buffer, 0, buffer.length, offset);
    const isLast = length < buffer.length;
    const used = isLast ? length : buffer.lastIndexOf(NEWLINE) + 1;
    yield linesIn(buffer.subarray(0, used), offset);
    if (isLast) return;
    offset += used;
    if (used === 0) buffer = larger(buffer);
  }
}

function* batchesOf(chunks: Iterable<Uint8Array>): Generator<FileLine[]> {
  let unfinished: Uint8Array[] = [];
  let unfinishedBytes = 0;
  let offset = 0;
  for (const chunk of chunks) {
    const used = chunk.lastIndexOf(NEWLINE) + 1;
    if (used > 0) {
      const whole = Buffer.concat([...unfinished, chunk.subarray(0, used)]);
      yield linesIn(whole, offset);
      offset += whole.length;
      [unfinished, unfinishedBytes] = [[], 0];
    }
    unfinished.push(chunk.subarray(used));
    unfinishedBytes += chunk.length - used;
    checkLineLength(unfinishedBytes);
  }
  yield linesIn(Buffer.concat(unfinished), offset);
}

function linesIn(chunk: Buffer, offset: number): FileLine[] {
  const lines: FileLine[] = [];
  // Where offsets in text and bytes agree, slicing is quicker than decoding each line.
  const ascii = isAscii(chunk) ? chunk.toString("latin1") : undefined;
  for (let start = 0; start < chunk.length; ) {
    const newline = ascii?.indexOf("\n", start) ?? chunk.indexOf(NEWLINE, start);
    const end = newline === -1 ? chunk.length : newline;
    const text = ascii?.slice(start, end) ?? chunk.toString("utf8", start, end);
    lines.push({ text, offset: offset + start, length: end - start });
    start = end + 1;
  }
  return lines;
}

function larger({ length }: Buffer): Buffer<ArrayBuffer> {
  checkLineLength(length);
  return Buffer.allocUnsafe(length * 4);
}

function checkLineLength(bytes: number): void {
  if (bytes >= MAX_LINE_MIB * 2 ** 20) throw unreadable(`a line is longer than ${MAX_LINE_MIB} MiB`);
}

export function readTextAt(path: string, offset: number, length: number): string {
  const fd = openSync(path, READ_FLAGS);
  try {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.toString("utf8", 0, readSync(fd, buffer, 0, length, offset));
  } finally {
    closeSync(fd);
  }
}
