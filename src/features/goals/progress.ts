import type { TurnEnd } from "../../protocol/events.ts";
import type { Verdict } from "./goal-keeper.ts";

const MAX_FRUITLESS_TURNS = 3;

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

  /** Gives the status at which the goal must stop after such a turn, if it must. */
  after(end: TurnEnd, activity: Activity | undefined): Verdict | undefined {
    if (end.status === "interrupted")
      return { by: "user", outcome: "paused", reason: "its turn was interrupted" };
    if (end.status === "failed") {
      const { kind, message: reason } = end.error;
      if (kind === "budget") return { by: "code", outcome: "budgetLimited", reason };
      return { by: "code", outcome: kind === "throttled" ? "usageLimited" : "blocked", reason };
    }
    if (!activity) return undefined;
    // Going on would show the model what a hook has just kept from it.
    if (!activity.hasRequest) return { by: "code", outcome: "blocked", reason: "its input was refused" };

    const { hasInput, calls, failedCalls } = activity;
    this.#idleTurns = calls === 0 && !hasInput ? this.#idleTurns + 1 : 0;
    // A turn with no call leaves this count alone, so that the two kinds cannot take turns for ever.
    if (calls > failedCalls) this.#failingTurns = 0;
    else if (calls > 0) this.#failingTurns++;
    if (this.#idleTurns >= MAX_FRUITLESS_TURNS) return blocked("called no tool");
    return this.#failingTurns >= MAX_FRUITLESS_TURNS ? blocked("had only calls that failed") : undefined;
  }
}

function blocked(what: string): Verdict {
  return { by: "code", outcome: "blocked", reason: `${MAX_FRUITLESS_TURNS} turns in a row ${what}` };
}
