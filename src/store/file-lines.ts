import { closeSync, constants, openSync, readSync } from "node:fs";

const NEWLINE = 0x0a;
const FIRST_CHUNK_BYTES = 64 * 1024;
const MAX_LINE_MIB = 256;
// A FIFO in a file's place then fails at the first read, and does not hold the open for good.
const READ_FLAGS = constants.O_RDONLY | constants.O_NONBLOCK;

export interface FileLine {
  readonly text: string;
  /** Where its bytes are in the file. */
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
    yield* batchesFrom(fd, 0);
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

function linesIn(chunk: Buffer, offset: number): FileLine[] {
  const lines: FileLine[] = [];
  for (let start = 0; start < chunk.length; ) {
    const newline = chunk.indexOf(NEWLINE, start);
    const end = newline === -1 ? chunk.length : newline;
    lines.push({ text: chunk.toString("utf8", start, end), offset: offset + start, length: end - start });
    start = end + 1;
  }
  return lines;
}

function larger({ length }: Buffer): Buffer<ArrayBuffer> {
  if (length < MAX_LINE_MIB * 2 ** 20) return Buffer.allocUnsafe(length * 4);
  // With a code, callers report it as they do any file that cannot be read.
  throw Object.assign(new Error(`a line is longer than ${MAX_LINE_MIB} MiB`), { code: "EFBIG" });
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
