import { closeSync, fstatSync, openSync, readSync, utimesSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import type { TiroError } from "../base/errors.ts";
import { homeWriteError, PRIVATE_FILE } from "../base/private-files.ts";
import { type RolloutRecord, serialise } from "./rollout-format.ts";

const NEWLINE = 0x0a;

/** Appends each record before it returns, so whatever was reported has survived a kill -9. */
export class RolloutWriter {
  readonly #path: string;
  readonly #fd: number;
  /** What a failed write left over. It goes first once the disk takes data again. */
  #unwritten: Buffer[] = [];

  constructor(path: string) {
    this.#path = path;
    // This tells the index to look at the file again: see survey.ts.
    utimesSync(dirname(path), new Date(), new Date());
    this.#fd = openSync(path, "a+", PRIVATE_FILE);
    if (endsInTornLine(this.#fd)) this.#unwritten.push(Buffer.of(NEWLINE));
  }

  /** Returns the error, if the record could not be written yet. */
  append(record: RolloutRecord): TiroError | undefined {
    this.#unwritten.push(Buffer.from(serialise(record)));
    return this.#flush();
  }

  close(): void {
    this.#flush();
    closeSync(this.#fd);
  }

  #flush(): TiroError | undefined {
    try {
      for (let bytes = this.#unwritten[0]; bytes; bytes = this.#unwritten[0]) {
        const written = writeSync(this.#fd, bytes);
        if (written < bytes.length) this.#unwritten[0] = bytes.subarray(written);
        else this.#unwritten.shift();
      }
      return undefined;
    } catch (error) {
      return homeWriteError(this.#path, error);
    }
  }
}

function endsInTornLine(fd: number): boolean {
  const { size } = fstatSync(fd);
  const last = Buffer.alloc(1);
  return size > 0 && readSync(fd, last, 0, 1, size - 1) === 1 && last[0] !== NEWLINE;
}
