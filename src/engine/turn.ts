import { describeError } from "../base/errors.ts";
import { uuidV7 } from "../base/ids.ts";
import { INTERRUPTED_NOTE } from "../context/notes.ts";
import type { JsonSchema } from "../model/model.ts";
import type { Ruling } from "../protocol/decisions.ts";
import type { TurnEnd } from "../protocol/events.ts";
import { type Delivery, Inbox } from "./inbox.ts";
import type { Recorder } from "./recorder.ts";
import type { ThreadParts } from "./thread-parts.ts";
import { deliverInput, runTurnLoop, type TurnContext } from "./turn-loop.ts";

const INTERRUPTED = new Error("The turn was interrupted.");

/** The work that answers one input. However it ends, it ends with `turnCompleted`. */
export class Turn {
  readonly id = uuidV7();
  readonly outputSchema: JsonSchema | undefined;
  readonly #stop = new AbortController();
  readonly #context: TurnContext;
  #ended: Promise<void> | undefined;

  constructor(parts: ThreadParts, recorder: Recorder, outputSchema: JsonSchema | undefined) {
    this.outputSchema = outputSchema;
    this.#context = {
      parts,
      recorder: recorder.forTurn(this.id, (failure) => this.#stop.abort(failure)),
      inbox: new Inbox(),
      outputSchema,
      signal: this.#stop.signal,
    };
  }

  get takesInput(): boolean {
    return this.#context.inbox.isOpen && !this.#stop.signal.aborted;
  }

  /** The first input starts the turn, and later ones steer it. */
  deliver(delivery: Delivery): void {
    const { inbox, recorder } = this.#context;
    inbox.add(delivery);
    if (this.#ended !== undefined) {
      const reason = "input arrived while the turn ran, so a response in progress is cut short";
      recorder.decide({ kind: "input", by: "user", outcome: "steered", subject: this.id, reason });
    }
    this.#ended ??= this.#run();
  }

  interrupt(): void {
    this.#stop.abort(INTERRUPTED);
  }

  /** Never rejects. */
  async ended(): Promise<void> {
    await this.#ended;
  }

  async #run(): Promise<void> {
    const { recorder, inbox, signal } = this.#context;
    recorder.emit({ type: "turnStarted" });
    let end: TurnEnd = { status: "completed" };
    try {
      await runTurnLoop(this.#context);
    } catch (error) {
      end = endingBy(signal.aborted ? signal.reason : error);
    }

    // Input that the model never got to see still belongs to the thread.
    inbox.close();
    deliverInput(this.#context);
    if (end.status === "interrupted") recorder.record(INTERRUPTED_NOTE);
    recorder.decide({ kind: "turn", outcome: end.status, subject: this.id, ...groundsFor(end) });
    recorder.emit({ type: "turnCompleted", end });
  }
}

function endingBy(cause: unknown): TurnEnd {
  return cause === INTERRUPTED
    ? { status: "interrupted" }
    : { status: "failed", error: { message: describeError(cause) } };
}

function groundsFor(end: TurnEnd): Pick<Ruling, "by" | "reason"> {
  if (end.status === "failed") return { by: "code", reason: end.error.message };
  if (end.status === "interrupted") return { by: "user", reason: "the user interrupted it" };
  return { by: "model", reason: "its last response called no tool" };
}
