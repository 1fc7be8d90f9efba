import { TiroError } from "../../base/errors.ts";
import type { Limits } from "./port.ts";

const MAX_NEW_FOLDER_ENTRIES = 10_000;
const MAX_NEW_FOLDER_BYTES = 256 * 1024 * 1024;

/** Its message completes a sentence that names the folder. */
export class TooLarge extends TiroError {}

/** Counts what a scan meets, and stops it at a limit. */
export class Tally {
  readonly #maxEntries: number;
  readonly #maxBytes: number;
  readonly #isOfRoot: boolean;
  #entries = 0;
  bytes = 0;

  /** What a turn adds may take a root over the limits, and must not cost that turn its checkpoint. */
  static ofRoot({ maxFiles, maxStoreBytes }: Limits, isAfterTurn: boolean): Tally {
    return isAfterTurn
      ? new Tally(2 * maxFiles, maxStoreBytes, true)
      : new Tally(maxFiles, maxStoreBytes / 2, true);
  }

  private constructor(maxEntries: number, maxBytes: number, isOfRoot: boolean) {
    this.#maxEntries = maxEntries;
    this.#maxBytes = maxBytes;
    this.#isOfRoot = isOfRoot;
  }

  /** A folder that a turn made has limits of its own, so that a huge one costs only itself its cover. */
  forNewFolder(): Tally {
    return this.#isOfRoot ? new Tally(MAX_NEW_FOLDER_ENTRIES, MAX_NEW_FOLDER_BYTES, false) : this;
  }

  addEntry(): void {
    if (++this.#entries > this.#maxEntries)
      throw new TooLarge(`it holds more than ${this.#maxEntries} files and folders (checkpoints.max_files)`);
  }

  addBytes(count: number): void {
    this.bytes += count;
    if (this.bytes > this.#maxBytes)
      throw new TooLarge("its files would fill over half of the store (checkpoints.max_store_mb)");
  }
}
