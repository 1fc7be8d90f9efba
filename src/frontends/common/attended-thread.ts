import { describeError, TiroError } from "../../base/errors.ts";
import type { ApprovalAnswer, ApprovalRequest } from "../../protocol/approvals.ts";
import type { Event, Op, TurnEnd } from "../../protocol/events.ts";
import type { Inquiry, InquiryAnswer } from "../../protocol/inquiries.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import { NO_USAGE, type TokenUsage } from "../../protocol/usage.ts";

/** Whoever watches a thread and answers it. A question's signal aborts when the thread withdraws it. */
export interface Attendant {
  onEvent(event: Event): void;
  /** A rejection declines. */
  approve(request: ApprovalRequest, signal: AbortSignal): Promise<ApprovalAnswer>;
  /** A rejection refuses, and the model learns why. */
  inquire(inquiry: Inquiry, signal: AbortSignal): Promise<InquiryAnswer>;
}

export interface TurnOutcome {
  readonly end: TurnEnd;
  /** The last whole message of the model. */
  readonly text: string;
  readonly usage: TokenUsage;
}

interface Submission {
  turnId?: string;
  resolve(outcome: TurnOutcome): void;
  reject(error: Error): void;
}

const NOTHING_YET = { text: "", usage: NO_USAGE };
const CLOSED = "The thread is closed. Resume it to go on.";

/** Turns a thread's two queues into calls: a turn is a promise, and each question goes to the attendant. */
export class AttendedThread {
  readonly handle: ThreadHandle;
  readonly #attendant: Attendant;
  readonly #submissions = new Map<string, Submission>();
  readonly #questions = new Map<string, AbortController>();
  readonly #closed: Promise<void>;
  #progress: Omit<TurnOutcome, "end"> = NOTHING_YET;
  #isClosing = false;

  constructor(handle: ThreadHandle, attendant: Attendant) {
    this.handle = handle;
    this.#attendant = attendant;
    this.#closed = this.#read();
  }

  /** Resolves when the turn that `op` starts or steers has ended. `signal` interrupts that turn. */
  run(op: Extract<Op, { type: "input" | "compact" | "review" }>, signal: AbortSignal): Promise<TurnOutcome> {
    if (this.#isClosing) return Promise.reject(new TiroError(CLOSED));
    if (signal.aborted) return Promise.resolve({ ...NOTHING_YET, end: { status: "interrupted" } });

    const interrupt = (): void => void this.handle.submit({ type: "interrupt" });
    signal.addEventListener("abort", interrupt);
    return new Promise<TurnOutcome>((resolve, reject) => {
      this.#submissions.set(this.handle.submit(op), { resolve, reject });
    }).finally(() => signal.removeEventListener("abort", interrupt));
  }

  /** Interrupts the turn, and resolves when the thread's processes have ended. */
  close(): Promise<void> {
    this.#isClosing = true;
    this.handle.submit({ type: "shutdown" });
    return this.#closed;
  }

  async #read(): Promise<void> {
    for await (const event of this.handle.events) {
      this.#attendant.onEvent(event);
      this.#followTurn(event);
      this.#followQuestions(event);
    }
    this.#isClosing = true;
    for (const { reject } of this.#submissions.values()) reject(new TiroError(CLOSED));
    for (const question of this.#questions.values()) question.abort();
  }

  #followTurn(event: Event): void {
    if (event.type === "inputAccepted") {
      const submission = this.#submissions.get(event.submissionId);
      if (submission) submission.turnId = event.turnId;
    } else if (event.type === "submissionRefused") {
      this.#submissions.get(event.submissionId)?.reject(new TiroError(event.message));
      this.#submissions.delete(event.submissionId);
    } else if (event.type === "tokenUsage") {
      this.#progress = { ...this.#progress, usage: event.turn };
    } else if (event.type === "itemCompleted" && event.item.type === "agentMessage" && !event.item.cutShort) {
      this.#progress = { ...this.#progress, text: event.item.text };
    } else if (event.type === "turnCompleted") {
      this.#finish(event.turnId, event.end);
    }
  }

  #finish(turnId: string, end: TurnEnd): void {
    for (const [id, submission] of this.#submissions) {
      if (submission.turnId !== turnId) continue;
      this.#submissions.delete(id);
      submission.resolve({ ...this.#progress, end });
    }
    this.#progress = NOTHING_YET;
  }

  #followQuestions(event: Event): void {
    if (event.type === "approvalRequested") {
      const { request } = event;
      void this.#ask(request.id, async (signal) => {
        const answer = await this.#attendant.approve(request, signal).catch(declined);
        return { type: "answerApproval", requestId: request.id, answer };
      });
    } else if (event.type === "inquiryRequested") {
      const { requestId, inquiry } = event;
      void this.#ask(requestId, async (signal) => {
        const answer = await this.#attendant.inquire(inquiry, signal).catch(refused);
        return { type: "answerInquiry", requestId, answer };
      });
    } else if (event.type === "approvalResolved" || event.type === "inquiryResolved") {
      this.#questions.get(event.requestId)?.abort();
      this.#questions.delete(event.requestId);
    }
  }

  async #ask(requestId: string, ask: (signal: AbortSignal) => Promise<Op>): Promise<void> {
    const withdrawal = new AbortController();
    this.#questions.set(requestId, withdrawal);
    const answer = await ask(withdrawal.signal);
    if (this.#questions.delete(requestId)) this.handle.submit(answer);
  }
}

function declined(error: unknown): ApprovalAnswer {
  return { type: "decline", note: `the question got no answer (${describeError(error)})` };
}

function refused(error: unknown): InquiryAnswer {
  return { type: "refused", message: describeError(error) };
}
