import { setTimeout as sleep } from "node:timers/promises";
import { flag, readSettings, table } from "../config/schema.ts";
import { FILTERED_NOTE, TRUNCATED_NOTE } from "../context/notes.ts";
import type { ModelError, RetryLimits } from "../model/model.ts";
import { awaitNetwork, recover } from "../model/retry.ts";
import type { TurnRecorder } from "./recorder.ts";
import type { ThreadParts } from "./thread-parts.ts";

const Switch = table(() => ({ features: table(() => ({ unbounded_connection_retries: flag })) }));

/** A review or a ruling that waited for ever would hold up a turn which shows nothing of it. */
export function waitsForNetwork({ settings, errand }: ThreadParts): boolean {
  const isInSight = errand === undefined || errand.kind === "agent";
  const { layers, model } = settings.current.config;
  // Its host is made from the region's name, so a mistyped region would look like an outage without end.
  if (model.provider.kind === "amazon-bedrock") return false;
  const { features } = readSettings(Switch, layers);
  return isInSight && features?.unbounded_connection_retries === true;
}

/** Counts the failed attempts at one response, and waits between them where the user can see it. */
export class Retries {
  readonly #limits: () => RetryLimits;
  readonly #recorder: TurnRecorder;
  readonly #waitsForNetwork: () => boolean;
  #attempts = 0;
  /** These use up none of the limits. */
  #attemptsOffline = 0;

  constructor(limits: () => RetryLimits, recorder: TurnRecorder, waitsForNetwork = () => false) {
    this.#waitsForNetwork = waitsForNetwork;
    this.#limits = limits;
    this.#recorder = recorder;
  }

  reset(): void {
    this.#attempts = 0;
    this.#attemptsOffline = 0;
  }

  /** Returns when it is time to try again. Throws `error` if that cannot help, or has been tried enough. */
  async after(error: ModelError, signal: AbortSignal): Promise<void> {
    const { failure, message } = error;
    const isEndless = failure.kind === "unavailable" && failure.isOffline && this.#waitsForNetwork();
    const recovery = isEndless
      ? awaitNetwork(this.#attemptsOffline)
      : recover(failure, this.#attempts, this.#limits());
    const outcome = recovery.action === "stop" ? "stopped" : "retried";
    this.#recorder.decide({ kind: "retry", by: "code", outcome, subject: failure.kind, reason: message });
    if (recovery.action === "stop") throw error;

    const attempt = isEndless ? ++this.#attemptsOffline : ++this.#attempts;
    if (failure.kind === "truncated") this.#recorder.record(TRUNCATED_NOTE);
    if (failure.kind === "filtered") this.#recorder.record(FILTERED_NOTE);
    const { limit, ms } = recovery;
    this.#recorder.emit({ type: "retrying", attempt, limit, waitMs: ms, cause: message });
    await sleep(ms, undefined, { signal });
  }
}
