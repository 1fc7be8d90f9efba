import { AsyncQueue } from "../base/async.ts";
import { describeError, TiroError } from "../base/errors.ts";
import type { Event, InputOp, Op, ThreadInfo } from "../protocol/events.ts";
import type { ThreadHandle } from "../protocol/thread-handle.ts";
import type { ThreadRequests } from "../protocol/thread-requests.ts";
import { checkClientText, checkCommand, checkIdle, checkSteering, Refusal } from "./admission.ts";
import { noteClientMessage } from "./client-context.ts";
import { closeThread } from "./close-thread.ts";
import { prepareDelivery } from "./prepare-delivery.ts";
import { messageOf } from "./prompt-updates.ts";
import type { Sample, SampleRequest } from "./sample.ts";
import { reviewTask, type Task, task } from "./tasks.ts";
import type { ThreadParts } from "./thread-parts.ts";
import { Turn } from "./turn.ts";

const CLOSED = "The thread is closed.";

/** One conversation. It takes submissions in order, and runs at most one turn at a time. */
export class Thread implements ThreadHandle {
  readonly events: AsyncIterable<Event>;
  readonly #parts: ThreadParts;
  readonly #drain: AbortSignal | undefined;
  /** No job rejects. */
  readonly #jobs = new AsyncQueue<() => Promise<void>>();
  #submissionCount = 0;
  #isClosing = false;
  #turn: Turn | undefined;
  #latestTurn: Turn | undefined;

  constructor(parts: ThreadParts, drain: AbortSignal | undefined) {
    this.events = parts.recorder.events;
    this.#parts = parts;
    this.#drain = drain;
    void this.#serve();
  }

  get info(): ThreadInfo {
    return this.#parts.info();
  }

  /** The running turn, or else the last one since the thread was opened. */
  get latestTurn(): Turn | undefined {
    return this.#latestTurn;
  }

  submit(op: Op): string {
    const id = String(++this.#submissionCount);
    if (this.#isClosing) return id;
    if (op.type === "shutdown") {
      this.#isClosing = true;
      this.#jobs.end();
    } else {
      this.#jobs.push(() => this.#handle(id, op).catch((error: unknown) => this.#refuse(id, op, error)));
    }
    return id;
  }

  request<Name extends keyof ThreadRequests>(
    name: Name,
    params: ThreadRequests[Name]["params"],
  ): Promise<ThreadRequests[Name]["result"]> {
    return new Promise((resolve, reject) => {
      if (this.#isClosing) throw new TiroError(CLOSED);
      const answer = (result: unknown): void => resolve(result as ThreadRequests[Name]["result"]);
      this.#jobs.push(async () => {
        try {
          const { prepareRequest } = await import("./requests/thread.ts");
          const request = await prepareRequest(this.#parts, name, params);
          await this.#withTurn((running) => request.needsIdle && checkIdle(running));
          const done = request.run(() => this.#turn !== undefined).then(answer, reject);
          if (request.holdsQueue) await done;
        } catch (error) {
          reject(error);
        }
      });
    });
  }

  async sample(request: SampleRequest, signal: AbortSignal): Promise<Sample> {
    const { sample } = await import("./sample.ts");
    if (this.#isClosing) throw new TiroError(CLOSED);
    return sample(this.#parts, request, this.#turn !== undefined, signal);
  }

  async #serve(): Promise<void> {
    for await (const job of this.#jobs) await job();
    this.#turn?.interrupt();
    await this.#turn?.ended();
    this.#emptyMailbox();
    await closeThread(this.#parts);
  }

  async #handle(id: string, op: Exclude<Op, { type: "shutdown" }>): Promise<void> {
    switch (op.type) {
      case "input":
        return this.#startOrSteer(id, op);
      case "interrupt":
        this.#turn?.interrupt();
        for (const feature of this.#parts.features) feature.onInterrupt?.();
        return;
      case "answerApproval":
        if (!this.#parts.approvals) throw new TiroError("This thread was opened with nobody to ask.");
        return this.#parts.approvals.answer(op.requestId, op.answer);
      case "answerInquiry":
        return this.#parts.inquiries.answer(op.requestId, op.answer);
      case "compact":
      case "review":
        return this.#withTurn((running) => {
          checkIdle(running);
          this.#accept(
            id,
            this.#newTurn(op.type === "review" ? reviewTask(op.target) : task("compact")),
          ).start();
        });
      case "shell":
        checkCommand(op.command);
        return this.#withTurn((running) =>
          this.#accept(id, running ?? this.#newTurn(task("shell"))).runUserCommand(op.command),
        );
      case "mail":
        return this.#withTurn((running) => {
          noteClientMessage(op.mail, this.#parts);
          this.#parts.mailbox.push(op.mail);
          if (!running) this.#emptyMailbox();
        });
    }
  }

  #refuse(submissionId: string, op: Op, error: unknown): void {
    const { recorder } = this.#parts;
    const message = describeError(error);
    const code = error instanceof Refusal && { code: error.code };
    recorder.decide({ kind: "input", by: "code", outcome: "refused", subject: op.type, reason: message });
    recorder.send({ type: "submissionRefused", submissionId, op: op.type, message, ...code });
  }

  async #startOrSteer(submissionId: string, op: InputOp): Promise<void> {
    const { clientContext } = this.#parts;
    const delivery = await prepareDelivery(op, this.#parts);
    const context = Object.entries(op.context ?? {});
    for (const [key, { value }] of context) checkClientText(`The context "${key}"`, value);

    await this.#withTurn((running) => {
      checkSteering(op, running);
      const turn = running ?? this.#newTurn(task("regular"), op.outputSchema);
      for (const [key, entry] of context) clientContext.set(key, entry);
      this.#accept(submissionId, turn).deliver(delivery);
    });
  }

  /** Between turns. Mail that may not start one goes into the history, where the next turn finds it. */
  #emptyMailbox(mayWake = true): void {
    const { mailbox, settings, recorder } = this.#parts;
    const isAllowed =
      mayWake && !this.#isClosing && !this.#drain?.aborted && settings.current.mode.name !== "plan";
    if (isAllowed && mailbox.some(({ wakes }) => wakes)) this.#newTurn(task("regular")).start();
    else for (const mail of mailbox.splice(0)) recorder.record(messageOf(mail));
  }

  /** Waits for a turn that is ending. `act` runs in one go with the last look, so the turn that it gets is open. */
  async #withTurn(act: (running: Turn | undefined) => void): Promise<void> {
    if (this.#turn?.isOpen === false) await this.#turn.ended();
    act(this.#turn);
  }

  #newTurn(work: Task, outputSchema?: InputOp["outputSchema"]): Turn {
    if (this.#drain?.aborted) throw new Refusal("draining", "Tiro is shutting down, and starts no new turn.");
    const turn = new Turn(this.#parts, work, outputSchema, (end) => {
      this.#turn = undefined;
      // After an interrupt or a failure, waiting mail must not start the work again.
      const mayWake = end.status === "completed";
      this.#jobs.push(async () => (this.#turn ? undefined : this.#emptyMailbox(mayWake)));
    });
    this.#turn = turn;
    this.#latestTurn = turn;
    return turn;
  }

  #accept(submissionId: string, turn: Turn): Turn {
    this.#parts.recorder.send({ type: "inputAccepted", submissionId, turnId: turn.id });
    return turn;
  }
}
