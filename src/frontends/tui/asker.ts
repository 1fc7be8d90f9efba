// Puts a thread's approvals and questions to the user, one at a time.
import { describeError } from "../../base/errors.ts";
import type { ApprovalRequest } from "../../protocol/approvals.ts";
import type { Event, Op } from "../../protocol/events.ts";
import type { Inquiry, InquiryAnswer } from "../../protocol/inquiries.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import type { Notify } from "./notify.ts";
import { failure, note } from "./transcript/cell.ts";
import type { Transcript } from "./transcript/transcript.ts";
import type { Ui } from "./ui.ts";

/** Outside plan mode the model's question does not wait for ever. The second half is counted down in view. */
const PATIENCE_MS = 120_000;
const UNANSWERED =
  "Nobody answered within two minutes. Go on with your best judgement, and say what you assumed.";

export class Asker {
  readonly #ui: Ui;
  readonly #thread: ThreadHandle;
  readonly #transcript: Transcript;
  readonly #notify: Notify;
  readonly #open = new Map<string, AbortController>();
  #queue = Promise.resolve();
  #askedAt: number | undefined;

  constructor(ui: Ui, thread: ThreadHandle, transcript: Transcript, notify: Notify) {
    this.#notify = notify;
    this.#ui = ui;
    this.#thread = thread;
    this.#transcript = transcript;
  }

  get isAsking(): boolean {
    return this.#open.size > 0;
  }

  /** Seconds until the open question is given up, once that is near. Any key stops the count. */
  get countdown(): number | undefined {
    if (this.#askedAt === undefined || this.#ui.lastKeyAt > this.#askedAt) return undefined;
    const left = this.#askedAt + PATIENCE_MS - performance.now();
    return left <= PATIENCE_MS / 2 ? Math.max(0, Math.ceil(left / 1000)) : undefined;
  }

  follow(event: Event): void {
    if (event.type === "approvalRequested") this.#approve(event.request);
    if (event.type === "inquiryRequested") this.#inquire(event.requestId, event.inquiry);
    if (event.type === "approvalResolved" || event.type === "inquiryResolved")
      this.#withdraw(event.requestId);
  }

  #approve(request: ApprovalRequest): void {
    this.#notify("approval-requested", request.summary);
    this.#enqueue(request.id, async (signal) => {
      const { askApproval } = await import("./dialogs/approval.ts");
      const answer = await askApproval(this.#ui, request, this.#thread.info.cwd, signal);
      if (answer?.type === "decline" && answer.note) this.#transcript.add(note(`You said: ${answer.note}`));
      return { type: "answerApproval", requestId: request.id, answer: answer ?? { type: "abort" } };
    });
  }

  #inquire(requestId: string, inquiry: Inquiry): void {
    this.#notify("user-input-requested", "A question waits for your answer");
    this.#enqueue(requestId, async (signal) => {
      const answer = await this.#answer(inquiry, signal).catch((error: unknown): InquiryAnswer => {
        this.#transcript.add(failure(describeError(error)));
        return { type: "refused", message: describeError(error) };
      });
      if (inquiry.type === "questions" && !signal.aborted) this.#record(inquiry, answer);
      return { type: "answerInquiry", requestId, answer };
    });
  }

  /** It has been answered, here or elsewhere, or is no longer asked. */
  #withdraw(requestId: string): void {
    this.#open.get(requestId)?.abort();
    this.#open.delete(requestId);
  }

  withdrawAll(): void {
    for (const requestId of this.#open.keys()) this.#withdraw(requestId);
  }

  #enqueue(requestId: string, ask: (signal: AbortSignal) => Promise<Op>): void {
    const withdrawal = new AbortController();
    this.#open.set(requestId, withdrawal);
    this.#queue = this.#queue.then(async () => {
      const op = await ask(withdrawal.signal);
      if (!withdrawal.signal.aborted) this.#thread.submit(op);
    });
  }

  async #answer(inquiry: Inquiry, withdrawn: AbortSignal): Promise<InquiryAnswer> {
    const { askInquiry } = await import("./dialogs/inquiry.ts");
    const silence = new AbortController();
    const isTimed = inquiry.type === "questions" && this.#thread.info.mode !== "plan";
    this.#askedAt = isTimed ? performance.now() : undefined;
    const timer = setTimeout(() => this.countdown !== undefined && silence.abort(), PATIENCE_MS);
    try {
      const answer = await askInquiry(this.#ui, inquiry, {
        signal: AbortSignal.any([withdrawn, silence.signal]),
      });
      return silence.signal.aborted ? { type: "refused", message: UNANSWERED } : answer;
    } finally {
      clearTimeout(timer);
      this.#askedAt = undefined;
    }
  }

  #record({ questions }: Extract<Inquiry, { type: "questions" }>, answer: InquiryAnswer): void {
    const answers = new Map(Object.entries(answer.type === "questions" ? answer.answers : {}));
    const lines = questions.map(
      ({ id, question }) => `${question} → ${answers.get(id)?.join(", ") ?? "no answer"}`,
    );
    this.#transcript.add(note(lines.join("\n")));
  }
}
