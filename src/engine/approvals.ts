import { abortable } from "../base/async.ts";
import { uuidV7 } from "../base/ids.ts";
import type { ApprovalAnswer, ApprovalRequest } from "../protocol/approvals.ts";
import type { Reporter } from "../protocol/reporter.ts";

/** The questions that wait for the front end's answer. */
export class Approvals {
  readonly #pending = new Map<string, (answer: ApprovalAnswer) => void>();

  async ask(
    question: Omit<ApprovalRequest, "id">,
    report: Reporter,
    signal: AbortSignal,
  ): Promise<ApprovalAnswer> {
    const id = uuidV7();
    const answer = new Promise<ApprovalAnswer>((resolve) => this.#pending.set(id, resolve));
    report.emit({ type: "approvalRequested", request: { id, ...question } });
    try {
      return await abortable(answer, signal);
    } finally {
      this.#pending.delete(id);
      report.emit({ type: "approvalResolved", requestId: id });
    }
  }

  /** Returns whether the question was still open. */
  answer(requestId: string, answer: ApprovalAnswer): boolean {
    const resolve = this.#pending.get(requestId);
    resolve?.(answer);
    return resolve !== undefined;
  }
}
