import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { once } from "../../base/async.ts";
import { describeError } from "../../base/errors.ts";
import { compileEngine } from "./compile-engine.ts";
import type { Limits } from "./limits.ts";
import { type CellEnd, type FromWorker, overLimit, type ToWorker, type WorkerSetup } from "./messages.ts";

const CPU_CHECK_MS = 250;
// Time for the request to leave first. A model takes longer than this to answer.
const WARM_UP_DELAY_MS = 50;
// The engine counts only its own stack. The native one under it must be far deeper, or it would give out first.
const NATIVE_STACK_MB = 32;

/** A worker that one cell has to itself. It is silent after `ended`, which always comes. */
export interface Lease {
  send(message: ToWorker): void;
  stop(end: CellEnd): void;
}

/** Each live cell has a worker of its own, so that none can block another. One is kept for the next cell. */
export class Workers {
  readonly #distFolder: string;
  readonly #limits: Limits;
  readonly #wasm = once(() => compileEngine(this.#distFolder));
  readonly #all = new Set<Worker>();
  #idle: Worker | undefined;
  #warmUpTimer: NodeJS.Timeout | undefined;
  #hasRunCell = false;

  constructor(distFolder: string, limits: Limits) {
    this.#distFolder = distFolder;
    this.#limits = limits;
  }

  /** Starts a worker while the model is thinking. */
  warmUp(): void {
    if (this.#all.size > 0) return;
    clearTimeout(this.#warmUpTimer);
    this.#warmUpTimer = setTimeout(() => {
      try {
        this.#idle = this.#start();
      } catch {
        // The first cell finds that out again, and says why.
      }
    }, WARM_UP_DELAY_MS).unref();
  }

  /** For the end of a turn. A thread that only talks does not keep a worker's memory while it is idle. */
  async releaseUnused(): Promise<void> {
    if (!this.#hasRunCell) await this.close();
  }

  take(): Worker {
    clearTimeout(this.#warmUpTimer);
    const worker = this.#idle ?? this.#start();
    this.#idle = undefined;
    this.#hasRunCell = true;
    return worker;
  }

  #start(): Worker {
    const worker = new Worker(join(this.#distFolder, "cell.worker.cjs"), {
      workerData: { limits: this.#limits, wasm: this.#wasm() } satisfies WorkerSetup,
      env: {},
      execArgv: [],
      // What the engine prints when it aborts must not reach the user's terminal.
      stdout: true,
      stderr: true,
      resourceLimits: { stackSizeMb: NATIVE_STACK_MB },
    });
    this.#all.add(worker);
    const forget = (): void => {
      this.#all.delete(worker);
      if (this.#idle === worker) this.#idle = undefined;
    };
    return worker.on("error", forget).on("exit", forget);
  }

  lease(worker: Worker, onMessage: (message: FromWorker) => void): Lease {
    const { cpuMs } = this.#limits;
    let hasEnded = false;
    const receive = (message: FromWorker): void => {
      if (hasEnded) return;
      if (message.type === "ended") {
        hasEnded = true;
        clearInterval(watchdog);
        worker.off("message", receive).off("error", onError);
        if (message.isReusable && !this.#idle) this.#idle = worker;
        else void worker.terminate();
      }
      onMessage(message);
    };
    const stop = (end: CellEnd): void => receive({ type: "ended", end, isReusable: false });
    const onError = (error: unknown): void =>
      stop({ status: "failed", error: `The JavaScript engine gave up: ${describeError(error)}` });

    // Measured from outside, so that it also holds inside a built-in that never returns.
    const busyMs = (): number => worker.performance.eventLoopUtilization().active;
    const deadline = busyMs() + cpuMs;
    const watchdog = setInterval(() => {
      if (busyMs() > deadline)
        stop(overLimit(`The cell computed for more than its limit of ${cpuMs / 1000} seconds.`));
    }, CPU_CHECK_MS);

    worker.on("message", receive).on("error", onError);
    return { send: (message) => void (hasEnded || worker.postMessage(message)), stop };
  }

  async close(): Promise<void> {
    clearTimeout(this.#warmUpTimer);
    this.#idle = undefined;
    await Promise.all([...this.#all].map((worker) => worker.terminate()));
  }
}
