import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import { readSettings, table, wholeNumber } from "../../config/schema.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import type { Ruling } from "../../protocol/decisions.ts";
import {
  GOAL_STATUSES,
  type Goal,
  type GoalChange,
  type GoalStatus,
  isSpent,
} from "../../protocol/extensions/goals.ts";

export const STATE_KEY = "goal";
const MAX_OBJECTIVE_LENGTH = 4000;
const SPENT = "its token budget is spent";

const SettingsSchema = table(() => ({ goals: table(() => ({ max_goal_token_budget: wholeNumber(1) })) }));
const StoredSchema = v.object({
  version: v.literal(1),
  goal: v.object({
    objective: v.string(),
    status: v.picklist(GOAL_STATUSES),
    reason: v.string(),
    check: v.nullable(v.string()),
    tokenBudget: v.nullable(v.number()),
    tokensUsed: v.number(),
    timeUsedSeconds: v.number(),
    createdAt: v.number(),
    updatedAt: v.number(),
  }),
});

/** Who may give a goal which status, as the table of decisions has it. */
export type Verdict = Pick<Extract<Ruling, { kind: "goal" }>, "by" | "reason"> & {
  readonly outcome: GoalStatus;
};

export function goalIn(stored: unknown): Goal | null {
  return v.is(StoredSchema, stored) ? stored.goal : null;
}

/** Keeps the goal in the thread's state, so that it follows restarts, forks and rewinds, and tells of each change. */
export class GoalKeeper {
  readonly #context: FeatureContext;
  readonly #turnId: () => string | null;

  constructor(context: FeatureContext, turnId: () => string | null) {
    this.#context = context;
    this.#turnId = turnId;
  }

  get goal(): Goal | null {
    return goalIn(this.#context.readState(STATE_KEY));
  }

  /** Throws, and changes nothing, if the change makes no sense. */
  change(change: GoalChange, by: "user" | "model"): Goal {
    const base = this.#baseFor(change.objective?.trim());
    const { status = base.status, check = base.check, tokenBudget = base.tokenBudget } = change;
    if (check !== null && (check.trim() === "" || check.includes("\0")))
      throw new TiroError("The goal's check must be a command, such as `npm test`.");
    const goal = { ...base, check, tokenBudget: this.#checkedBudget(tokenBudget) };
    if (status === "active" && isSpent(goal))
      throw new TiroError(
        `The goal has used ${goal.tokensUsed} of ${goal.tokenBudget} tokens. Raise its budget.`,
      );
    const keepsStatus = change.status === undefined && change.objective === undefined;
    return keepsStatus
      ? this.#save(goal)
      : this.#rule(goal, { by, outcome: status, reason: `the ${by} set it` });
  }

  settle(verdict: Verdict): void {
    const { goal } = this;
    if (goal) this.#rule(goal, verdict);
  }

  /** Returns whether that used up the budget of an active goal. Both are stored in one write. */
  charge(tokens: number, seconds: number): boolean {
    const { goal: before } = this;
    if (!before) return false;
    const goal = {
      ...before,
      tokensUsed: before.tokensUsed + tokens,
      timeUsedSeconds: before.timeUsedSeconds + seconds,
    };
    const runsOut = goal.status === "active" && isSpent(goal);
    if (runsOut) this.#rule(goal, { by: "code", outcome: "budgetLimited", reason: SPENT });
    else if (tokens > 0 || seconds > 0) this.#save(goal);
    return runsOut;
  }

  clear(): boolean {
    const subject = this.goal?.objective;
    if (subject === undefined) return false;
    const reason = "the user removed it";
    this.#context.report.decide({ kind: "goal", by: "user", outcome: "cleared", subject, reason });
    this.#context.saveState(STATE_KEY, { version: 1, goal: null });
    this.announce();
    return true;
  }

  announce(): void {
    this.#context.emit({ type: "goalChanged", goal: this.goal, duringTurnId: this.#turnId() });
  }

  #baseFor(objective: string | undefined): Goal {
    const { goal } = this;
    if (objective === undefined) {
      if (!goal) throw new TiroError("This thread has no goal. Set one first.");
      return goal;
    }
    if (objective === "") throw new TiroError("The goal is empty. Say what should be true at the end.");
    if (objective.length > MAX_OBJECTIVE_LENGTH)
      throw new TiroError(
        `A goal has at most ${MAX_OBJECTIVE_LENGTH} characters. Put the rest in a file and name that.`,
      );
    if (goal?.objective === objective && goal.status !== "complete") return { ...goal, status: "active" };
    const unused = { tokensUsed: 0, timeUsedSeconds: 0, createdAt: now(), updatedAt: now() };
    return { objective, status: "active", reason: "", check: null, tokenBudget: null, ...unused };
  }

  #checkedBudget(budget: number | null): number | null {
    const most = readSettings(SettingsSchema, this.#context.config.layers).goals?.max_goal_token_budget;
    if (budget === null) return most ?? null;
    if (!Number.isSafeInteger(budget) || budget < 1)
      throw new TiroError("A goal's budget must be a whole number of tokens, 1 or more.");
    if (most !== undefined && budget > most)
      throw new TiroError(`A goal's budget can be at most ${most} tokens (goals.max_goal_token_budget).`);
    return budget;
  }

  #rule(goal: Goal, verdict: Verdict): Goal {
    this.#context.report.decide({ kind: "goal", subject: goal.objective, ...verdict } as Ruling);
    return this.#save({ ...goal, status: verdict.outcome, reason: verdict.reason });
  }

  #save(changed: Goal): Goal {
    const goal = { ...changed, updatedAt: now() };
    this.#context.saveState(STATE_KEY, { version: 1, goal });
    this.announce();
    return goal;
  }
}

function now(): number {
  return Math.floor(Date.now() / 1000);
}
