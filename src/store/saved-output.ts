// Command output that was too long to show, kept where sandboxed commands can read it.
import { closeSync, openSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describeError } from "../base/errors.ts";
import { randomHex } from "../base/ids.ts";
import { makePrivateFolder, PRIVATE_FILE, writeAll } from "../base/private-files.ts";

const MAX_FILE_MIB = 128;

export class OutputFile {
  readonly #folder: string;
  readonly #path: string;
  #fd: number | undefined;
  #size = 0;
  /** Why the file stops short of the output's end. */
  #shortfall: string | undefined;

  constructor(folder: string) {
    this.#folder = folder;
    this.#path = join(folder, `${randomHex(12)}.log`);
  }

  /** Never throws: a command must not fail because its output cannot be kept. */
  append(chunk: Buffer): void {
    if (this.#shortfall) return;
    try {
      if (this.#fd === undefined) {
        makePrivateFolder(this.#folder);
        this.#fd = openSync(this.#path, "a", PRIVATE_FILE);
      }
      const kept = chunk.subarray(0, MAX_FILE_MIB * 2 ** 20 - this.#size);
      writeAll(this.#fd, kept);
      this.#size += kept.length;
      if (kept.length < chunk.length) this.#shortfall = `only the first ${MAX_FILE_MIB} MiB are kept`;
    } catch (error) {
      this.#shortfall = describeError(error);
    }
  }

  /** Where the output is, for the model. */
  describe(): string {
    if (this.#size === 0) return `not saved (${this.#shortfall})`;
    return this.#shortfall ? `${this.#path} (incomplete: ${this.#shortfall})` : this.#path;
  }

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }
}

export class SavedOutput {
  readonly #folder: string;

  constructor(home: string, threadId: string) {
    this.#folder = join(home, "output", threadId);
  }

  newFile(): OutputFile {
    return new OutputFile(this.#folder);
  }

  discard(): void {
    rmSync(this.#folder, { recursive: true, force: true });
  }
}
