import { closeSync, constants, openSync, rmSync } from "node:fs";
import { join } from "node:path";
import { randomHex } from "../../base/ids.ts";
import { runToEnd } from "../../sandbox/run-to-end.ts";

const FIRST_BATCH_SIZE = 8;
const MAX_BATCH_SIZE = 64;

export interface Fifo {
  readonly readFd: number;
  readonly writeFd: number;
}

/**
 * Real pipes for commands' output. Node's own "pipes" are sockets, on which `echo >/dev/stderr` fails; and Node
 * cannot make a FIFO, so one `mkfifo` makes several.
 */
export class FifoPool {
  readonly #folder: string;
  readonly #mkfifo: string | undefined;
  readonly #ready: Fifo[] = [];
  #batchSize = FIRST_BATCH_SIZE;
  #refilling: Promise<boolean> | undefined;
  #isClosed = false;

  /** `folder` must be out of every sandbox's reach. */
  constructor(folder: string, mkfifo: string | undefined) {
    this.#folder = folder;
    this.#mkfifo = mkfifo;
  }

  /** Undefined where no FIFO can be made. */
  async take(): Promise<Fifo | undefined> {
    while (this.#ready.length === 0) {
      this.#refilling ??= this.#refill().finally(() => {
        this.#refilling = undefined;
      });
      if (!(await this.#refilling)) return undefined;
    }
    return this.#ready.pop();
  }

  close(): void {
    this.#isClosed = true;
    for (const fifo of this.#ready.splice(0)) closeFifo(fifo);
  }

  /** Returns whether it made any. */
  async #refill(): Promise<boolean> {
    const mkfifo = this.#mkfifo;
    if (!mkfifo) return false;
    const paths = Array.from({ length: this.#batchSize }, () => join(this.#folder, `fifo-${randomHex(12)}`));
    this.#batchSize = Math.min(2 * this.#batchSize, MAX_BATCH_SIZE);
    const { succeeded } = await runToEnd({ argv: [mkfifo, "-m", "600", ...paths], env: {}, cwd: "/" });
    for (const path of paths) {
      if (succeeded && !this.#isClosed) {
        const readFd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
        this.#ready.push({ readFd, writeFd: openSync(path, constants.O_WRONLY) });
      }
      rmSync(path, { force: true });
    }
    return this.#ready.length > 0;
  }
}

export function closeFifo({ readFd, writeFd }: Fifo): void {
  closeSync(readFd);
  closeSync(writeFd);
}
