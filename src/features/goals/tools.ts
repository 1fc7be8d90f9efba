// The tools of a thread that has a goal.
import * as v from "valibot";
import type { Goal } from "../../protocol/extensions/goals.ts";
import { functionTool, optional } from "../../tools/function-tool.ts";
import { type Tool, type ToolContext, ToolError, type ToolResult } from "../../tools/tool.ts";
import { runCheck } from "./check.ts";
import type { GoalKeeper } from "./goal-keeper.ts";

export function goalTools(keeper: GoalKeeper, threadId: string): Tool[] {
  const get = functionTool({
    name: "get_goal",
    description: "Gives the goal, its status and what is left of its budget.",
    input: v.object({}),
    isExclusive: () => false,
    plan: () => ({ run: async () => goalResult(keeper.goal, threadId) }),
  });
  const update = functionTool({
    name: "update_goal",
    description: "Ends the work on the goal: it is reached, or only the user can get it further.",
    input: v.object({
      status: v.picklist(["complete", "blocked"]),
      reason: optional(v.string(), "If blocked: what stands in the way."),
    }),
    isExclusive: () => true,
    plan: ({ status, reason }, context) => ({
      async run(signal: AbortSignal): Promise<ToolResult> {
        if (status === "complete") return complete(keeper, threadId, context, signal);
        // The user's pause, or a spent budget, remains the reason why the goal stands still.
        if (openGoal(keeper).status === "active")
          keeper.settle({ by: "model", outcome: status, reason: reason || "the model cannot go on alone" });
        return goalResult(keeper.goal, threadId);
      },
    }),
  });
  return [get, update].map((tool) => ({ ...tool, namespace: "goals" }));
}

async function complete(
  keeper: GoalKeeper,
  threadId: string,
  context: ToolContext,
  signal: AbortSignal,
): Promise<ToolResult> {
  const { objective, check } = openGoal(keeper);
  const failure = check === null ? undefined : await runCheck(check, context, signal);
  if (failure) {
    const { reason, output } = failure;
    context.report.decide({ kind: "goal", by: "code", outcome: "unmet", subject: objective, reason });
    return { output: `The goal is not complete, because ${reason}: ${check}\n${output}`, isError: true };
  }
  const current = openGoal(keeper);
  if (current.objective !== objective || current.check !== check)
    throw new ToolError("The user has changed the goal meanwhile.");
  const reason = check === null ? "the model says so" : "the model says so, and the check passed";
  keeper.settle({ by: "model", outcome: "complete", reason });
  return goalResult(keeper.goal, threadId);
}

function openGoal({ goal }: GoalKeeper): Goal {
  if (!goal || goal.status === "complete") throw new ToolError("This thread has no unfinished goal.");
  return goal;
}

export function goalResult(goal: Goal | null, threadId: string): ToolResult {
  const budget = goal?.tokenBudget ?? undefined;
  const hasReport = goal?.status === "complete" && budget !== undefined;
  const value = {
    goal: goal && {
      threadId,
      ...goal,
      tokenBudget: budget,
      check: goal.check ?? undefined,
      reason: undefined,
    },
    remainingTokens: goal && budget !== undefined ? Math.max(budget - goal.tokensUsed, 0) : null,
    completionBudgetReport: hasReport ? `The goal took ${goal.tokensUsed} of ${budget} tokens.` : null,
  };
  return { output: JSON.stringify(value), value };
}
