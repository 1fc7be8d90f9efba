import type { TurnEnd } from "../../protocol/events.ts";
import type { Verdict } from "./goal-keeper.ts";

const MAX_FRUITLESS_TURNS = 3;
/** A model that stays busy and never says that it is done must not run up a bill without end. */
const MAX_UNBUDGETED_TURNS = 100;

/** What has happened in one turn. */
export interface Activity {
  /** Whether the user said something, or else the turn started by itself. */
  hasInput: boolean;
  hasRequest: boolean;
  calls: number;
  failedCalls: number;
}

/** Tells when a goal gets nowhere. */
export class Progress {
  #idleTurns = 0;
  #failingTurns = 0;
  #automaticTurns = 0;

  /** Gives the status at which the goal must stop after such a turn, if it must. */
  after(end: TurnEnd, activity: Activity | undefined, hasBudget: boolean): Verdict | undefined {
    if (end.status !== "completed") return afterUnfinished(end);
    if (!activity) return undefined;
    // Going on would show the model what a hook has just kept from it.
    if (!activity.hasRequest) return { by: "code", outcome: "blocked", reason: "its input was refused" };

    const { hasInput, calls, failedCalls } = activity;
    this.#idleTurns = calls === 0 && !hasInput ? this.#idleTurns + 1 : 0;
    // A turn with no call leaves this count alone, so that the two kinds cannot take turns for ever.
    if (calls > failedCalls) this.#failingTurns = 0;
    else if (calls > 0) this.#failingTurns++;
    this.#automaticTurns = hasInput ? 0 : this.#automaticTurns + 1;

    if (this.#idleTurns >= MAX_FRUITLESS_TURNS) return blocked("called no tool");
    if (this.#failingTurns >= MAX_FRUITLESS_TURNS) return blocked("had only calls that failed");
    if (hasBudget || this.#automaticTurns < MAX_UNBUDGETED_TURNS) return undefined;
    const reason = `a goal that has no token budget gets ${MAX_UNBUDGETED_TURNS} automatic turns in a row`;
    return { by: "code", outcome: "budgetLimited", reason };
  }
}

function afterUnfinished(end: TurnEnd): Verdict {
  if (end.status !== "failed") return { by: "user", outcome: "paused", reason: "its turn was interrupted" };
  const { kind, isQuotaSpent, message: reason } = end.error;
  if (kind === "budget") return { by: "code", outcome: "budgetLimited", reason };
  const isLimited = kind === "throttled" || isQuotaSpent;
  return { by: "code", outcome: isLimited ? "usageLimited" : "blocked", reason };
}

function blocked(what: string): Verdict {
  return { by: "code", outcome: "blocked", reason: `${MAX_FRUITLESS_TURNS} turns in a row ${what}` };
}
