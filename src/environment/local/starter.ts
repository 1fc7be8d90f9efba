import { setImmediate as nextLoopTurn } from "node:timers/promises";
import { randomHex } from "../../base/ids.ts";
import type { Launch, Stages } from "../../sandbox/sandbox.ts";
import type { ProcessRequest } from "../environment.ts";
import type { Child } from "./child.ts";
import type { FifoPool } from "./fifo-pool.ts";
import type { Janitor } from "./janitor.ts";
import { Standby } from "./standby.ts";
import { startChild } from "./start-child.ts";

/** How to start a command. The whole launch is worked out only if no standby can take it. */
export interface Start {
  readonly stages?: Stages | undefined;
  whole(): Launch;
}

interface Started {
  readonly child: Child;
  /** By this the janitor finds all that the command has started. */
  readonly commandId: string;
}

interface Spare {
  readonly standby: Standby;
  readonly commandId: string;
  readonly janitor: Janitor;
}

/** Starts processes under a janitor's watch, and keeps one on standby for the next command. */
export class Starter {
  readonly #fifos: FifoPool;
  #spare: Spare | undefined;
  #preparing: Promise<void> | undefined;
  #isClosed = false;

  constructor(fifos: FifoPool) {
    this.#fifos = fifos;
  }

  async start({ stages, whole }: Start, io: ProcessRequest["io"], janitor: Janitor): Promise<Started> {
    if (!stages || io.type !== "pipe") return this.#startAfresh(whole(), io, janitor);

    const spare = this.#takeSpare(stages.opening, janitor);
    const started = spare
      ? { child: spare.standby.proceed(stages.orders, io.onOutput), commandId: spare.commandId }
      : await this.#startAfresh(whole(), io, janitor);
    this.#preparing ??= this.#prepare(stages.opening, janitor)
      // The next command will meet the same failure, and report it.
      .catch(() => undefined)
      .finally(() => {
        this.#preparing = undefined;
      });
    return started;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#preparing;
    this.#spare?.standby.dismiss();
  }

  #takeSpare(opening: readonly string[], janitor: Janitor): Spare | undefined {
    const spare = this.#spare;
    this.#spare = undefined;
    if (spare?.janitor === janitor && spare.standby.waitsAs(opening)) return spare;
    spare?.standby.dismiss();
    return undefined;
  }

  async #startAfresh(launch: Launch, io: ProcessRequest["io"], janitor: Janitor): Promise<Started> {
    const commandId = randomHex(12);
    const env = { ...launch.env, ...janitor.mark(commandId) };
    const child = await startChild({ ...launch, env }, io, this.#fifos);
    if (child.leadsGroup) janitor.watch(child.pid, child.exited);
    return { child, commandId };
  }

  async #prepare(opening: readonly string[], janitor: Janitor): Promise<void> {
    // Starting a process blocks this one, so the running command is reported first.
    await nextLoopTurn();
    if (this.#isClosed || this.#spare) return;
    const fifo = await this.#fifos.take();
    if (!fifo) return;
    const commandId = randomHex(12);
    const standby = await Standby.start({ argv: opening, env: janitor.mark(commandId), cwd: "/" }, fifo);
    janitor.watch(standby.pid, standby.exited);
    this.#spare = { standby, commandId, janitor };
  }
}
