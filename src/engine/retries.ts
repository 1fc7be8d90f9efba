import { setTimeout as sleep } from "node:timers/promises";
import { FILTERED_NOTE, TRUNCATED_NOTE } from "../context/notes.ts";
import type { ModelError, RetryLimits } from "../model/model.ts";
import { recover } from "../model/retry.ts";
import type { TurnRecorder } from "./recorder.ts";

/** Counts the failed attempts at one response, and waits between them where the user can see it. */
export class Retries {
  readonly #limits: () => RetryLimits;
  readonly #recorder: TurnRecorder;
  #attempts = 0;

  constructor(limits: () => RetryLimits, recorder: TurnRecorder) {
    this.#limits = limits;
    this.#recorder = recorder;
  }

  reset(): void {
    this.#attempts = 0;
  }

  /** Returns when it is time to try again. Throws `error` if that cannot help, or has been tried enough. */
  async after(error: ModelError, signal: AbortSignal): Promise<void> {
    const { failure, message } = error;
    const recovery = recover(failure, this.#attempts, this.#limits());
    const outcome = recovery.action === "stop" ? "stopped" : "retried";
    this.#recorder.decide({ kind: "retry", by: "code", outcome, subject: failure.kind, reason: message });
    if (recovery.action === "stop") throw error;

    this.#attempts++;
    if (failure.kind === "truncated") this.#recorder.record(TRUNCATED_NOTE);
    if (failure.kind === "filtered") this.#recorder.record(FILTERED_NOTE);
    const { limit, ms } = recovery;
    this.#recorder.emit({ type: "retrying", attempt: this.#attempts, limit, waitMs: ms, cause: message });
    await sleep(ms, undefined, { signal });
  }
}
