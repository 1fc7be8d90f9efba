import { describeError } from "../base/errors.ts";
import { uuidV7 } from "../base/ids.ts";
import { INTERRUPTED_NOTE } from "../context/notes.ts";
import type { JsonSchema } from "../model/model.ts";
import type { GateTurn } from "../permissions/approver.ts";
import type { Ruling } from "../protocol/decisions.ts";
import type { TurnEnd } from "../protocol/events.ts";
import { type Delivery, Inbox } from "./inbox.ts";
import type { Recorder } from "./recorder.ts";
import type { ThreadParts } from "./thread-parts.ts";
import { deliverInput, runTurnLoop, type TurnContext } from "./turn-loop.ts";

const INTERRUPTED = new Error("The turn was interrupted.");
const ENDED = new Error("The turn has ended.");

/** The work that answers one input. However it ends, it ends with `turnCompleted`. */
export class Turn {
  readonly id = uuidV7();
  readonly outputSchema: JsonSchema | undefined;
  readonly #stop = new AbortController();
  readonly #context: TurnContext;
  #ended: Promise<void> | undefined;

  constructor(parts: ThreadParts, recorder: Recorder, outputSchema: JsonSchema | undefined) {
    this.outputSchema = outputSchema;
    const stop = (reason: Error = INTERRUPTED): void => this.#stop.abort(reason);
    const report = recorder.forTurn(this.id, stop);
    const { signal } = this.#stop;
    const { approvals } = parts;
    const gateTurn: GateTurn = {
      report,
      signal,
      stop,
      askUser: approvals && ((question, until) => approvals.ask(question, report, until)),
    };
    this.#context = { parts, recorder: report, gateTurn, inbox: new Inbox(), outputSchema, signal };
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
    const { parts, recorder, gateTurn, inbox, signal } = this.#context;
    parts.gate.beginTurn(gateTurn);
    recorder.emit({ type: "turnStarted" });
    let end: TurnEnd = { status: "completed" };
    try {
      await runTurnLoop(this.#context);
    } catch (error) {
      end = endingBy(signal.aborted ? signal.reason : error);
    }

    // Withdraws what is still open, such as a question from a command that runs on.
    this.#stop.abort(ENDED);
    parts.gate.endTurn();

    // Input that the model never got to see still belongs to the thread.
    inbox.close();
    deliverInput(this.#context);
    if (end.status === "interrupted") recorder.record(INTERRUPTED_NOTE);
    recorder.decide(rulingOn(end, this.id));
    recorder.emit({ type: "turnCompleted", end });
  }
}

function endingBy(cause: unknown): TurnEnd {
  return cause === INTERRUPTED
    ? { status: "interrupted" }
    : { status: "failed", error: { message: describeError(cause) } };
}

function rulingOn(end: TurnEnd, subject: string): Ruling {
  const about = { kind: "turn", subject } as const;
  if (end.status === "failed") return { ...about, by: "code", outcome: "failed", reason: end.error.message };
  if (end.status === "interrupted")
    return { ...about, by: "user", outcome: "interrupted", reason: "the user interrupted it" };
  return { ...about, by: "model", outcome: "completed", reason: "its last response called no tool" };
}
