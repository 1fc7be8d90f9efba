// The automatic reviewer, as a front end sees it.
import type { Action, ApprovalRequest } from "../approvals.ts";

export const RISK_LEVELS = ["low", "medium", "high", "critical"] as const;
export const AUTHORIZATIONS = ["unknown", "low", "medium", "high"] as const;

export interface Assessment {
  readonly outcome: "allow" | "deny";
  readonly risk: (typeof RISK_LEVELS)[number];
  /** How plainly the user has asked for the action. */
  readonly authorization: (typeof AUTHORIZATIONS)[number];
  /** The reviewer's own words, which a front end makes safe to show. */
  readonly reason: string;
}

export type ReviewEnd =
  | Assessment
  | { readonly outcome: "failed"; readonly reason: string; readonly isLate?: true }
  | { readonly outcome: "aborted"; readonly reason: string };

/** One review. It is told when it starts, and again with its `end`. */
export interface AutoReview {
  readonly id: string;
  readonly itemId: string;
  readonly action: Action;
  /** In milliseconds since 1970. */
  readonly startedAt: number;
  /** Set when the risk scorer could have spared the review, and has not. */
  readonly isUnvouched?: true;
  readonly end?: ReviewEnd;
}

/** An action that the reviewer refused. The id is its review's, and the reason the reviewer's. */
export type Refusal = Pick<ApprovalRequest, "id" | "action" | "summary" | "reason">;

export interface ProposedCall {
  readonly tool: string;
  readonly input: string;
  /** What was said before the thread's own history, if another conversation gave the thread its task. */
  readonly earlier?: {
    readonly messages: readonly { readonly role: "user" | "assistant"; readonly text: string }[];
    readonly isIncomplete: boolean;
  };
}

export interface AutoReviewThreadRequests {
  /** The latest first. They last until the thread closes. */
  listRefusals: { params: object; result: readonly Refusal[] };
  /** Lets that very action through once, and tells the model. With `retry`, an idle thread starts a turn. */
  approveRefusal: { params: { readonly id: string; readonly retry?: boolean }; result: null };
  /** What the reviewer would say of a call. The call is neither run nor kept. */
  assessCall: { params: ProposedCall; result: Assessment };
}
