// What the model is told of a goal.
import { withoutClosingTag } from "../../context/frames.ts";
import { type Section, taggedSection } from "../../context/sections.ts";
import type { Goal } from "../../protocol/extensions/goals.ts";

const RULES = `Work toward this goal, and do not shrink it to what is easy. When a turn ends, another starts by itself.
Call update_goal with "complete" once you have seen for yourself that every part of it holds. Call it with "blocked" if you cannot go on without the user, and say what you need.`;

export const BUDGET_SPENT = `<goal_budget>
The goal's token budget is spent. Start nothing new. Tell the user what is done and what is left, and end the turn.
</goal_budget>`;

/** It has the user's authority, and no figures, which would change it at every step. */
export function goalSection(goal: Goal | null): Section {
  if (goal?.status !== "active") return taggedSection("user", "thread_goal", undefined);
  const check = goal.check === null ? "" : `\n"complete" runs this check, which must pass: ${goal.check}`;
  const text = `${goal.objective}\n\n${RULES}${check}`;
  return taggedSection("user", "thread_goal", withoutClosingTag("thread_goal", text));
}

export function continuation({ tokenBudget, tokensUsed }: Goal): string {
  const left = tokenBudget === null ? "" : ` ${tokenBudget - tokensUsed} tokens of its budget are left.`;
  return `<codex_internal_context source="goal">
The goal is still active. Look at how things stand and take the next step, or call update_goal.${left}
</codex_internal_context>`;
}
