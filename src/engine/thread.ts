import { isDeepStrictEqual } from "node:util";
import { AsyncQueue } from "../base/async.ts";
import { describeError, TiroError } from "../base/errors.ts";
import { userMessage } from "../context/user-message.ts";
import type { Event, InputOp, Op, ThreadHandle, ThreadInfo } from "../protocol/events.ts";
import type { Recorder } from "./recorder.ts";
import type { ThreadParts } from "./thread-parts.ts";
import { Turn } from "./turn.ts";

interface Submission {
  readonly id: string;
  readonly op: Op;
}

/** One conversation. It takes submissions in order, and runs at most one turn at a time. */
export class Thread implements ThreadHandle {
  readonly info: ThreadInfo;
  readonly events: AsyncIterable<Event>;
  readonly #parts: ThreadParts;
  readonly #recorder: Recorder;
  readonly #onClosed: () => void;
  readonly #submissions = new AsyncQueue<Submission>();
  #submissionCount = 0;
  #turn: Turn | undefined;

  constructor(info: ThreadInfo, parts: ThreadParts, recorder: Recorder, onClosed: () => void) {
    this.info = info;
    this.events = recorder.events;
    this.#parts = parts;
    this.#recorder = recorder;
    this.#onClosed = onClosed;
    void this.#serve();
  }

  submit(op: Op): string {
    const id = String(++this.#submissionCount);
    this.#submissions.push({ id, op });
    return id;
  }

  async #serve(): Promise<void> {
    for await (const { id, op } of this.#submissions) {
      if (op.type === "shutdown") break;
      try {
        await this.#handle(id, op);
      } catch (error) {
        const message = describeError(error);
        this.#recorder.decide({
          kind: "input",
          by: "code",
          outcome: "refused",
          subject: op.type,
          reason: message,
        });
        this.#recorder.events.push({ type: "submissionRefused", submissionId: id, op: op.type, message });
      }
    }
    await this.#close();
  }

  async #handle(id: string, op: Exclude<Op, { type: "shutdown" }>): Promise<void> {
    switch (op.type) {
      case "input":
        return this.#startOrSteer(id, op);
      case "interrupt":
        return this.#turn?.interrupt();
      case "answerApproval":
        if (!this.#parts.approvals) throw new TiroError("This thread was opened with nobody to ask.");
        return this.#parts.approvals.answer(op.requestId, op.answer);
    }
  }

  async #startOrSteer(submissionId: string, op: InputOp): Promise<void> {
    const message = await userMessage(op.input, this.#parts.environment.files, {
      model: this.#parts.model.info,
      decide: (ruling) => this.#recorder.decide(ruling),
      warn: (warning) => this.#recorder.warn(warning),
    });
    if (this.#turn?.takesInput === false) {
      await this.#turn.ended();
      this.#turn = undefined;
    }
    checkSteering(op, this.#turn);

    this.#turn ??= new Turn(this.#parts, this.#recorder, op.outputSchema);
    this.#recorder.events.push({ type: "inputAccepted", submissionId, turnId: this.#turn.id });
    this.#turn.deliver({ input: op.input, message });
  }

  async #close(): Promise<void> {
    const { sessions, environment, model, features } = this.#parts;
    try {
      this.#turn?.interrupt();
      await this.#turn?.ended();
      await sessions.killAll(this.#recorder);
      for (const feature of features) await feature.close?.();
      await environment.close();
      model.close();
      this.#onClosed();
    } catch (error) {
      this.#recorder.warn(`The thread did not close cleanly: ${describeError(error)}`);
    }
    this.#recorder.close();
  }
}

function checkSteering({ expectedTurnId, outputSchema }: InputOp, running: Turn | undefined): void {
  if (expectedTurnId !== undefined && expectedTurnId !== running?.id) {
    const actual = running ? `turn ${running.id} is running` : "no turn is running";
    throw new TiroError(`The input was meant for turn ${expectedTurnId}, but ${actual}.`);
  }
  if (running && outputSchema && !isDeepStrictEqual(outputSchema, running.outputSchema)) {
    throw new TiroError("The running turn has another output schema. Send this input when it has ended.");
  }
}
