import type { FileUpdate } from "./items.ts";

export type Action =
  | { readonly type: "command"; readonly command: string; readonly cwd: string }
  | { readonly type: "patch"; readonly changes: readonly FileUpdate[] };

export interface ApprovalRequest {
  readonly id: string;
  readonly itemId: string;
  readonly action: Action;
  /** Why Tiro asks, and what a yes would allow. */
  readonly reason: string;
}

export type ApprovalAnswer =
  | { readonly type: "accept" }
  | { readonly type: "decline"; readonly note?: string }
  /** The front end has nobody to ask. */
  | { readonly type: "unattended" };
