export type ReviewRequests = Record<never, never>;
export type ReviewThreadRequests = Record<never, never>;
export type ReviewItem = never;

export type ReviewTarget =
  | { readonly type: "uncommittedChanges" }
  | { readonly type: "baseBranch"; readonly branch: string }
  | { readonly type: "commit"; readonly sha: string; readonly title?: string }
  | { readonly type: "custom"; readonly instructions: string };
