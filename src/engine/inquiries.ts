import { abortable } from "../base/async.ts";
import { TiroError } from "../base/errors.ts";
import { uuidV7 } from "../base/ids.ts";
import type { AnswerTo, Inquiry, InquiryAnswer } from "../protocol/inquiries.ts";
import type { Reporter } from "../protocol/reporter.ts";

const NOBODY = { type: "refused", message: "nobody is there to answer" } as const;

export type Inquiries = Pick<OpenInquiries, keyof OpenInquiries>;

/** The inquiries that wait for the front end's answer. */
export class OpenInquiries {
  readonly #isAttended: boolean;
  readonly #pending = new Map<string, { inquiry: Inquiry; resolve: (answer: InquiryAnswer) => void }>();

  constructor(isAttended: boolean) {
    this.#isAttended = isAttended;
  }

  get isAsking(): boolean {
    return this.#pending.size > 0;
  }

  async ask<Asked extends Inquiry>(
    inquiry: Asked,
    report: Reporter,
    signal: AbortSignal,
  ): Promise<AnswerTo<Asked>> {
    signal.throwIfAborted();
    if (!this.#isAttended && inquiry.type !== "toolCall") return NOBODY as AnswerTo<Asked>;

    const requestId = uuidV7();
    const answer = new Promise<InquiryAnswer>((resolve) =>
      this.#pending.set(requestId, { inquiry, resolve }),
    );
    report.emit({ type: "inquiryRequested", requestId, inquiry });
    try {
      return (await abortable(answer, signal)) as AnswerTo<Asked>;
    } finally {
      this.#pending.delete(requestId);
      report.emit({ type: "inquiryResolved", requestId });
    }
  }

  answer(requestId: string, answer: InquiryAnswer): void {
    const pending = this.#pending.get(requestId);
    if (!pending) throw new TiroError(`No inquiry with the id ${requestId} is waiting for an answer.`);
    if (answer.type !== "refused" && answer.type !== pending.inquiry.type)
      throw new TiroError(`That inquiry needs an answer of the type ${pending.inquiry.type}.`);
    pending.resolve(answer);
  }
}
