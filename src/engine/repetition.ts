import { TiroError } from "../base/errors.ts";
import { repetitionNote } from "../context/notes.ts";
import { callInput } from "../protocol/history.ts";
import type { TurnRecorder } from "./recorder.ts";
import type { SettledCall } from "./step.ts";

const NOTE_AT = 4;
const STOP_AT = 10;
const MAX_STEPS_WITHOUT_CALLS = 25;

/** Notices a model that makes the same calls with the same results, step after step. */
export class RepetitionGuard {
  readonly #recorder: TurnRecorder;
  #last: string | undefined;
  #times = 0;
  #stepsWithoutCalls = 0;

  constructor(recorder: TurnRecorder) {
    this.#recorder = recorder;
  }

  /** For a response that called no tool, and still asked for another step. Throws when the turn must end. */
  observeIdleStep(): void {
    if (++this.#stepsWithoutCalls < MAX_STEPS_WITHOUT_CALLS) return;
    const reason = `the server asked for ${MAX_STEPS_WITHOUT_CALLS} more steps in a row with no tool call`;
    this.#recorder.decide({
      kind: "repetition",
      by: "code",
      outcome: "stopped",
      subject: "end_turn: false",
      reason,
    });
    throw new TiroError(`The model is stuck: ${reason}. Resume with a hint, or try another model.`);
  }

  /** Throws when the turn must end. */
  observe(calls: readonly SettledCall[]): void {
    const [first] = calls;
    if (first) this.#stepsWithoutCalls = 0;
    const signature = signatureOf(calls);
    this.#times = signature !== undefined && signature === this.#last ? this.#times + 1 : 1;
    this.#last = signature;
    if (!first || (this.#times !== NOTE_AT && this.#times !== STOP_AT)) return;

    const subject = `${first.call.name} ${callInput(first.call).slice(0, 200)}`;
    const reason = `the same call gave the same result ${this.#times} times in a row`;
    const outcome = this.#times === STOP_AT ? "stopped" : "warned";
    this.#recorder.decide({ kind: "repetition", by: "code", outcome, subject, reason });
    if (this.#times === STOP_AT) {
      throw new TiroError(
        `The model is stuck: ${reason} (${subject}). Resume with a hint, or try another model.`,
      );
    }
    this.#recorder.record(repetitionNote(NOTE_AT, STOP_AT));
  }
}

function signatureOf(calls: readonly SettledCall[]): string | undefined {
  if (calls.length === 0 || calls.some(({ result }) => result.fingerprint === null)) return undefined;
  return calls
    .map(({ call, result }) => [
      call.name,
      callInput(call),
      result.fingerprint ?? JSON.stringify(result.output),
    ])
    .join("\0");
}
