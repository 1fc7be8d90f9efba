export type ReviewTarget =
  | { readonly type: "uncommittedChanges" }
  | { readonly type: "baseBranch"; readonly branch: string }
  | { readonly type: "commit"; readonly sha: string; readonly title?: string }
  | { readonly type: "custom"; readonly instructions: string };

export interface Finding {
  readonly title: string;
  readonly body: string;
  /** From 0, the most urgent, to 3. Null if the reviewer gave none. */
  readonly priority: number | null;
  readonly confidence: number | null;
  /** The path is absolute, and lines count from 1. */
  readonly location: { readonly path: string; readonly start: number; readonly end: number } | null;
}

export interface ReviewReport {
  /** The most urgent first. */
  readonly findings: readonly Finding[];
  readonly verdict: "correct" | "incorrect" | null;
  readonly explanation: string;
  readonly confidence: number | null;
}

/** `review` says what is reviewed, and then how that ended. Only a review that succeeded has a report. */
export type ReviewItem =
  | { readonly type: "enteredReviewMode"; readonly id: string; readonly review: string }
  | {
      readonly type: "exitedReviewMode";
      readonly id: string;
      readonly review: string;
      readonly report?: ReviewReport;
    };

export interface ReviewChoices {
  /** The latest first, without the one that is checked out. */
  readonly branches: readonly string[];
  readonly commits: readonly { readonly sha: string; readonly title: string }[];
}

export interface ReviewThreadRequests {
  listReviewChoices: { params: object; result: ReviewChoices };
}
