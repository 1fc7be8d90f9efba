// `/goal`.
import { TiroError } from "../../base/errors.ts";
import { GOAL_STATUS_WORDS, type Goal } from "../../protocol/extensions/goals.ts";
import type { CommandResult } from "../../protocol/thread-requests.ts";
import type { Pursuit } from "./pursuit.ts";

export function goalCommand(pursuit: Pursuit, argument: string): CommandResult {
  if (argument === "") return shown(pursuit.keeper.goal);
  if (argument === "pause") return shown(pursuit.set({ status: "paused" }));
  if (argument === "clear")
    return { type: "text", text: pursuit.keeper.clear() ? "The goal is removed." : "There is no goal." };

  const budget = /^budget\s+(\d+|none)$/.exec(argument)?.[1];
  if (budget) return shown(pursuit.set({ tokenBudget: budget === "none" ? null : Number(budget) }));
  // Backticks tell the command from a goal that begins with the word "check".
  const check = /^check\s+(?:`(.+)`|none)$/s.exec(argument);
  if (check) return shown(pursuit.set({ check: check[1] ?? null }));

  if (pursuit.isPlanning)
    throw new TiroError("A goal needs to change files. Leave plan mode first, with /plan.");
  if (argument === "resume") {
    pursuit.set({ status: "active" });
    return { type: "input", text: "Go on with the goal." };
  }
  const [, objective = argument, command] = /^(.*?)\s+--check\s+(.+)$/s.exec(argument) ?? [];
  return { type: "input", text: pursuit.set({ objective, check: command }).objective };
}

function shown(goal: Goal | null): CommandResult {
  if (!goal) return { type: "text", text: "There is no goal. Set one with /goal TEXT." };
  const { objective, status, reason, check, tokensUsed, tokenBudget, timeUsedSeconds } = goal;
  const lines = [
    `Goal: ${objective}`,
    `Status: ${GOAL_STATUS_WORDS[status]} (${reason})`,
    ...(check === null ? [] : [`Check: ${check}`]),
    `Used: ${tokensUsed}${tokenBudget === null ? "" : ` of ${tokenBudget}`} tokens, ${timeUsedSeconds} s`,
  ];
  return { type: "text", text: lines.join("\n") };
}
