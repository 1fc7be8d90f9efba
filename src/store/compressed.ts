// Codex can compress its idle rollouts, each as a whole. Node 20 has no zstd of its own.
import { readSync } from "node:fs";
import { describeError } from "../base/errors.ts";

const MAX_UNPACKED_MIB = 1024;
// A byte can stand for 32 KiB, so what one piece unpacks to stays within bounds.
const PIECE_BYTES = 4096;

export const COMPRESSED_ENDING = ".zst";

/** Unpacks little further than the caller asks. */
export function* unpackedChunks(fd: number): Generator<Uint8Array> {
  const { Decompress } = require("fzstd") as typeof import("fzstd");
  const ready: Uint8Array[] = [];
  const decoder = new Decompress((chunk) => ready.push(chunk));
  let total = 0;
  for (let length = PIECE_BYTES, offset = 0; length > 0; offset += length) {
    // The decoder holds on to a piece until it has a whole block.
    const piece = Buffer.allocUnsafe(PIECE_BYTES);
    length = readSync(fd, piece, 0, PIECE_BYTES, offset);
    try {
      decoder.push(piece.subarray(0, length), length === 0);
    } catch (error) {
      throw unreadable(`it cannot be unpacked (${describeError(error)})`);
    }
    for (const chunk of ready.splice(0)) {
      total += chunk.length;
      if (total > MAX_UNPACKED_MIB * 2 ** 20) throw unreadable(`it unpacks to over ${MAX_UNPACKED_MIB} MiB`);
      yield chunk;
    }
  }
}

/** With a code, callers report it as they do any file that cannot be read. */
export function unreadable(reason: string): Error {
  return Object.assign(new Error(reason), { code: "EFBIG" });
}
