export type Decider = "code" | "model" | "user" | "hook" | "reviewer" | "server";

export type DecisionKind =
  | "input"
  | "instructions"
  | "history"
  | "retry"
  | "response"
  | "call"
  | "command"
  | "patch"
  | "output"
  | "process"
  | "repetition"
  | "turn";

/** A record of something that was allowed, refused, cut, dropped or retried: who ruled, on what, and why. */
export interface Decision {
  /** An ISO 8601 time. */
  readonly at: string;
  /** Null between turns. */
  readonly turnId: string | null;
  readonly kind: DecisionKind;
  readonly by: Decider;
  readonly outcome: string;
  readonly subject: string;
  readonly reason: string;
  /** The file and line, or the config key, that ruled. */
  readonly source?: string;
}

/** A decision as its maker states it; the thread adds the time and the turn. */
export type Ruling = Omit<Decision, "at" | "turnId">;
