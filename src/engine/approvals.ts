import { isDeepStrictEqual } from "node:util";
import { abortable } from "../base/async.ts";
import { TiroError } from "../base/errors.ts";
import { uuidV7 } from "../base/ids.ts";
import type { Question } from "../permissions/approver.ts";
import type { ApprovalAnswer } from "../protocol/approvals.ts";
import type { Reporter } from "../protocol/reporter.ts";

export type Approvals = Pick<OpenApprovals, keyof OpenApprovals>;

/** The questions that wait for the front end's answer. */
export class OpenApprovals {
  readonly #pending = new Map<string, { question: Question; resolve: (answer: ApprovalAnswer) => void }>();

  get isAsking(): boolean {
    return this.#pending.size > 0;
  }

  async ask(question: Question, report: Reporter, signal: AbortSignal): Promise<ApprovalAnswer> {
    signal.throwIfAborted();
    const id = uuidV7();
    const answer = new Promise<ApprovalAnswer>((resolve) => this.#pending.set(id, { question, resolve }));
    report.emit({ type: "approvalRequested", request: { id, ...question } });
    try {
      return await abortable(answer, signal);
    } finally {
      this.#pending.delete(id);
      report.emit({ type: "approvalResolved", requestId: id });
    }
  }

  /** Throws unless the question is open and the answer is one that it offered. */
  answer(requestId: string, answer: ApprovalAnswer): void {
    const pending = this.#pending.get(requestId);
    if (!pending) throw new TiroError(`No approval with the id ${requestId} is waiting for an answer.`);
    if (!isOffered(answer, pending.question))
      throw new TiroError("That answer is not one of the approval's choices.");
    pending.resolve(structuredClone(answer));
  }
}

function isOffered(answer: ApprovalAnswer, { action, choices }: Question): boolean {
  const mayHaveLimits = action.type === "permissions" && answer.type === "accept";
  const bare = mayHaveLimits ? { type: answer.type, scope: answer.scope } : answer;
  return answer.type === "decline" || choices.some((choice) => isDeepStrictEqual(choice, bare));
}
