import type { ThreadQuery } from "../requests.ts";

export const GOAL_STATUSES = [
  "active",
  "paused",
  "blocked",
  "usageLimited",
  "budgetLimited",
  "complete",
] as const;

export type GoalStatus = (typeof GOAL_STATUSES)[number];

export const GOAL_STATUS_WORDS: Readonly<Record<GoalStatus, string>> = {
  active: "active",
  paused: "paused",
  blocked: "blocked",
  usageLimited: "held up by a usage limit",
  budgetLimited: "out of budget",
  complete: "complete",
};

/** What a thread works toward, turn after turn. */
export interface Goal {
  readonly objective: string;
  readonly status: GoalStatus;
  /** Why it has that status, as a clause. */
  readonly reason: string;
  /** A command that must pass before the goal counts as complete. */
  readonly check: string | null;
  readonly tokenBudget: number | null;
  /** Without cached input. */
  readonly tokensUsed: number;
  readonly timeUsedSeconds: number;
  /** Both in seconds since 1970. */
  readonly createdAt: number;
  readonly updatedAt: number;
}

/** Another objective makes a new goal. Otherwise what is left out stays, and null removes. */
export interface GoalChange {
  readonly objective?: string;
  readonly status?: GoalStatus;
  readonly check?: string | null;
  readonly tokenBudget?: number | null;
}

export interface GoalEvent {
  readonly type: "goalChanged";
  readonly goal: Goal | null;
  /** The turn that was running, if one was. */
  readonly duringTurnId: string | null;
}

export interface GoalRequests {
  readStoredGoal: { params: { readonly query: ThreadQuery }; result: Goal | null };
}

export interface GoalThreadRequests {
  readGoal: { params: object; result: Goal | null };
  /** It starts no turn by itself: input or `pursueGoal` does. From then on, one turn follows another. */
  setGoal: { params: GoalChange; result: Goal };
  /** Starts a turn if the goal is active and the thread is idle. */
  pursueGoal: { params: object; result: Goal | null };
  /** Whether there was one. */
  clearGoal: { params: object; result: boolean };
}

export function isSpent({ tokenBudget, tokensUsed }: Goal): boolean {
  return tokenBudget !== null && tokensUsed >= tokenBudget;
}
