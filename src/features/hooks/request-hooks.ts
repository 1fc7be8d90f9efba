// The hooks before and after a request to the model.
import { uuidV7 } from "../../base/ids.ts";
import type { FeatureTurn, RequestEnd, SummaryRequest } from "../../engine/feature.ts";
import { snakeCaseUsage } from "../../protocol/usage.ts";
import type { HookRunner } from "./runner.ts";

type Kind = "sampling" | "foreground_compaction" | "background_compaction";
type Listener = (end: RequestEnd) => Promise<void>;

export class RequestHooks {
  readonly #runner: HookRunner;
  readonly #threadId: string;
  /** Each kind has its own count, since a summary can be written beside a step. */
  readonly #attempts = new Map<Kind, number>();

  constructor(runner: HookRunner, threadId: string) {
    this.#runner = runner;
    this.#threadId = threadId;
  }

  resetAttempts(): void {
    this.#attempts.clear();
  }

  aroundStep(turn: FeatureTurn): Promise<Listener> {
    return this.#around("sampling", {}, turn);
  }

  aroundSummary({ model, isInBackground }: SummaryRequest, turn: FeatureTurn): Promise<Listener> {
    return this.#around(isInBackground ? "background_compaction" : "foreground_compaction", { model }, turn);
  }

  async #around(kind: Kind, overrides: object, turn: FeatureTurn): Promise<Listener> {
    const attempt = (this.#attempts.get(kind) ?? 0) + 1;
    this.#attempts.set(kind, attempt);
    const fields = {
      kind,
      request_id: uuidV7(),
      attempt_number: attempt,
      thread_id: this.#threadId,
      ...overrides,
    };
    await this.#runner.fire({ event: "PreModelRequest", fields, turn });
    return async ({ status, error, usage }) => {
      if (status !== "failed") this.#attempts.delete(kind);
      const end = {
        status,
        error: error ?? null,
        token_usage: usage ? snakeCaseUsage(usage) : null,
        response_id: null,
      };
      if (!turn.signal.aborted)
        await this.#runner.fire({ event: "PostModelRequest", fields: { ...fields, ...end }, turn });
    };
  }
}
