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

/** Null stands for what is not known. */
export interface ModelSummary {
  readonly provider: string;
  readonly model: string;
  readonly contextWindow: number | null;
  readonly maxOutputTokens: number | null;
  readonly acceptsImages: boolean | null;
  /** US dollars for a million tokens, in a short prompt. */
  readonly prices: Readonly<Record<"input" | "cachedInput" | "cacheWrite" | "output", number>> | null;
  /** Whether the provider's own list has it. */
  readonly isServed: boolean;
}

export interface ModelListing {
  readonly models: readonly ModelSummary[];
  readonly warnings: readonly string[];
}

/** How a front end shows a download. */
export interface DownloadDisplay {
  say(text: string): void;
  progress(label: string, doneBytes: number, totalBytes: number): void;
}

/** How a stored thread last ran. */
export interface LastTurn {
  readonly sandboxMode: string;
  readonly provider: string | undefined;
}
