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

/** Reads no further than the caller asks, and holds little more than one line at a time. */
export function* linesFrom(fd: number, start = 0): Generator<FileLine> {
  let buffer = Buffer.allocUnsafe(FIRST_CHUNK_BYTES);
  for (let offset = start; ; ) {
    const chunk = buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, offset));
    let used = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, used)) {
      yield { text: chunk.toString("utf8", used, end), offset: offset + used, length: end - used };
      used = end + 1;
    }
    offset += used;
    if (chunk.length < buffer.length) {
      if (used < chunk.length)
        yield { text: chunk.toString("utf8", used), offset, length: chunk.length - used };
      return;
    }
    if (used === 0) buffer = larger(buffer);
  }
}

function larger({ length }: Buffer): Buffer<ArrayBuffer> {
  if (length < MAX_LINE_MIB * 2 ** 20) return Buffer.allocUnsafe(length * 4);
  // With a code, callers report it as they do any file that cannot be read.
  throw Object.assign(new Error(`a line is longer than ${MAX_LINE_MIB} MiB`), { code: "EFBIG" });
}

export function* fileLines(path: string): Generator<FileLine> {
  const fd = openSync(path, READ_FLAGS);
  try {
    yield* linesFrom(fd);
  } finally {
    closeSync(fd);
  }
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
