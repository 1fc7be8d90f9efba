import { closeSync, openSync, readSync } from "node:fs";

const NEWLINE = 0x0a;
const FIRST_CHUNK_BYTES = 64 * 1024;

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
    if (used === 0) buffer = Buffer.allocUnsafe(buffer.length * 4);
  }
}

export function* fileLines(path: string): Generator<FileLine> {
  const fd = openSync(path, "r");
  try {
    yield* linesFrom(fd);
  } finally {
    closeSync(fd);
  }
}

export function readTextAt(path: string, offset: number, length: number): string {
  const fd = openSync(path, "r");
  try {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.toString("utf8", 0, readSync(fd, buffer, 0, length, offset));
  } finally {
    closeSync(fd);
  }
}
