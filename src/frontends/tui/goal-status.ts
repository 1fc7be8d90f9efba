import type { Event } from "../../protocol/events.ts";
import { GOAL_STATUS_WORDS, type Goal } from "../../protocol/extensions/goals.ts";
import { duration, tokens } from "./format.ts";
import { cyan, yellow } from "./style.ts";
import { type Cell, note, warning } from "./transcript/cell.ts";

/** For the footer. */
export function goalBadge(goal: Goal | null): string | false {
  if (!goal || goal.status === "complete") return false;
  const { status, tokensUsed, tokenBudget, timeUsedSeconds } = goal;
  if (status !== "active") return yellow(`goal ${GOAL_STATUS_WORDS[status]}`);
  const spent = tokenBudget === null ? tokens(tokensUsed) : `${tokens(tokensUsed)}/${tokens(tokenBudget)}`;
  return cyan(`goal ${spent} tokens${timeUsedSeconds > 0 ? ` ${duration(timeUsedSeconds * 1000)}` : ""}`);
}

/** What to tell when the work on a goal has stopped. */
export function goalNotice(event: Event, before: Goal | null): Cell | undefined {
  const goal = event.type === "goalChanged" && event.goal;
  if (!goal || goal.status === "active" || goal.status === before?.status) return undefined;
  const text = `The goal is ${GOAL_STATUS_WORDS[goal.status]}: ${goal.reason.replace(/\.$/, "")}.`;
  if (goal.status === "complete") return note(text);
  const raising = goal.status === "budgetLimited" ? "/goal budget TOKENS raises it, and " : "";
  return (goal.status === "paused" ? note : warning)(`${text} ${raising}/goal resume goes on.`);
}
