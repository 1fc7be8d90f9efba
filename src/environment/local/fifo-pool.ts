import { closeSync, constants, openSync, rmSync } from "node:fs";
import { join } from "node:path";
import { randomHex } from "../../base/ids.ts";
import { runToEnd } from "../../sandbox/run-to-end.ts";
import type { TrustedPrograms } from "../../sandbox/trusted-programs.ts";

const BATCH_SIZE = 8;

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
  readonly #programs: TrustedPrograms;
  readonly #ready: Fifo[] = [];

  /** `folder` must be out of every sandbox's reach. */
  constructor(folder: string, programs: TrustedPrograms) {
    this.#folder = folder;
    this.#programs = programs;
  }

  /** Undefined where no FIFO can be made. */
  async take(): Promise<Fifo | undefined> {
    if (this.#ready.length === 0) await this.#refill();
    return this.#ready.pop();
  }

  close(): void {
    for (const fifo of this.#ready.splice(0)) closeFifo(fifo);
  }

  async #refill(): Promise<void> {
    const mkfifo = this.#programs.find("mkfifo");
    if (!mkfifo) return;
    const paths = Array.from({ length: BATCH_SIZE }, () => join(this.#folder, `fifo-${randomHex(12)}`));
    const { succeeded } = await runToEnd({ argv: [mkfifo, "-m", "600", ...paths], env: {}, cwd: "/" });
    for (const path of paths) {
      if (succeeded) {
        const readFd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
        this.#ready.push({ readFd, writeFd: openSync(path, constants.O_WRONLY) });
      }
      rmSync(path, { force: true });
    }
  }
}

export function closeFifo({ readFd, writeFd }: Fifo): void {
  closeSync(readFd);
  closeSync(writeFd);
}
