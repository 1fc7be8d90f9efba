import { TiroError } from "../base/errors.ts";
import type { ApprovalAnswer, ApprovalRequest } from "../protocol/approvals.ts";
import type { Grounds } from "../protocol/decisions.ts";
import type { Reporter } from "../protocol/reporter.ts";

export type Question = Omit<ApprovalRequest, "id">;

/** `subject` is that of the decision. */
export type HookQuestion = Question & { readonly subject: string };

/** An allow grants the question's first choice, the narrowest. */
export interface HookVerdict extends Grounds {
  readonly isApproved: boolean;
}

/** The running turn, as the gate and its approvers see it. */
export interface GateTurn {
  readonly report: Reporter;
  /** Aborts when the turn ends, however it does. */
  readonly signal: AbortSignal;
  /** Asks the front end. Undefined when nobody attends it. Throws the signal's reason once that aborts. */
  readonly askUser: ((question: Question, signal: AbortSignal) => Promise<ApprovalAnswer>) | undefined;
  /** Is asked before any other approver. */
  askHooks?(question: HookQuestion, signal: AbortSignal): Promise<HookVerdict | undefined>;
  /** Set by a grant on that condition: for the rest of the turn, the automatic reviewer sees every action. */
  isStrict?: boolean;
  /** Ends the turn: as failed with this error, or else as interrupted. */
  stop(error?: TiroError): void;
}

export interface Review {
  /** A failed review is no answer. It goes on to the user, if there is one. */
  readonly outcome: "allow" | "deny" | "failed";
  readonly reason: string;
  /** Set when the user has overruled an earlier refusal of the same action. */
  readonly by?: "user";
}

export type ReviewQuestion = Question & { readonly needsOwnReview: boolean };

/** Answers in the user's place. An allow grants the question's first choice, the narrowest. */
export interface Reviewer {
  /** Undefined when it leaves such actions to the user. */
  review(question: ReviewQuestion, turn: GateTurn, signal: AbortSignal): Promise<Review | undefined>;
}

/** Ends a turn in which the reviewer has refused too much. */
export class DenialsError extends TiroError {}
