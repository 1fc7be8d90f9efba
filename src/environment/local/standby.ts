// Half of what it costs to start a confined command is the same for every command. That half is started ahead,
// and waits. It has made no mount yet, so the sandbox is still built from the files as they are when it is used.
import type { ChildProcess } from "node:child_process";
import { closeSync } from "node:fs";
import { Socket } from "node:net";
import type { Launch } from "../../sandbox/sandbox.ts";
import type { OutputListener } from "../environment.ts";
import { afterOutput, type Child, startProcess } from "./child.ts";
import { closeFifo, type Fifo } from "./fifo-pool.ts";

const PATIENCE_MS = 120_000;

export class Standby {
  readonly pid: number;
  readonly exited: Promise<number>;
  readonly #opening: readonly string[];
  readonly #child: ChildProcess;
  readonly #outputFd: number;
  readonly #timer = setTimeout(() => this.dismiss(), PATIENCE_MS).unref();
  #isWaiting = true;

  /** It takes over `fifo`, for the output of the command to come. */
  static async start(opening: Launch, fifo: Fifo): Promise<Standby> {
    try {
      const started = await startProcess(opening, ["pipe", fifo.writeFd, fifo.writeFd], true);
      closeSync(fifo.writeFd);
      return new Standby(opening.argv, started, fifo.readFd);
    } catch (error) {
      closeFifo(fifo);
      throw error;
    }
  }

  private constructor(
    opening: readonly string[],
    { child, pid, exited }: Awaited<ReturnType<typeof startProcess>>,
    outputFd: number,
  ) {
    this.pid = pid;
    this.exited = exited;
    this.#opening = opening;
    this.#child = child;
    this.#outputFd = outputFd;
    // A write fails only once the process is gone, which its exit reports.
    child.stdin?.on("error", () => {});
    child.unref();
    (child.stdin as Socket | null)?.unref();
    void exited.then(() => this.dismiss());
  }

  waitsAs(opening: readonly string[]): boolean {
    const isSame = opening.length === this.#opening.length;
    return this.#isWaiting && isSame && opening.every((word, index) => word === this.#opening[index]);
  }

  proceed(orders: string, onOutput: OutputListener): Child {
    this.#stopWaiting();
    this.#child.ref();
    this.#child.stdin?.end(orders);
    const output = new Socket({ fd: this.#outputFd, writable: false });
    return { pid: this.pid, leadsGroup: true, exited: afterOutput(this.exited, [output], () => onOutput) };
  }

  dismiss(): void {
    if (!this.#isWaiting) return;
    this.#stopWaiting();
    // With no orders it would end by itself, but only after making namespaces for nothing.
    this.#child.kill("SIGKILL");
    this.#child.stdin?.destroy();
    closeSync(this.#outputFd);
  }

  #stopWaiting(): void {
    this.#isWaiting = false;
    clearTimeout(this.#timer);
  }
}
