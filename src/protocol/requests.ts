// The parameters of what a front end asks of the engine, outside any thread.
import type { Decision } from "./decisions.ts";

export type ThreadQuery =
  | { readonly type: "named"; readonly idOrName: string }
  /** With no `cwd`, the latest thread of any folder. */
  | { readonly type: "latest"; readonly cwd: string | undefined };

export interface ThreadRequest {
  readonly start:
    | { readonly type: "new" }
    | { readonly type: "resume" | "fork"; readonly query: ThreadQuery };
  /** Nothing of this run is stored. */
  readonly ephemeral: boolean;
  /** Whether the front end answers approvals. If not, whatever needs the user's is refused. */
  readonly isAttended: boolean;
  /** The front end, such as `exec`. */
  readonly source: string;
  /** A label of the caller's own for where the thread came from. */
  readonly threadSource: string | undefined;
}

export interface TurnDecisions {
  /** Null for what was decided between turns. */
  readonly turn: { readonly id: string; readonly number: number; readonly prompt: string } | null;
  readonly decisions: readonly Decision[];
}

export interface Timeline {
  readonly threadId: string;
  readonly parts: readonly TurnDecisions[];
  readonly warnings: readonly string[];
}
