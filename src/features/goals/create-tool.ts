import * as v from "valibot";
import { functionTool, optional } from "../../tools/function-tool.ts";
import type { Tool } from "../../tools/tool.ts";
import type { Pursuit } from "./pursuit.ts";

export function createGoalTool(load: () => Promise<Pursuit>): Tool {
  const tool = functionTool({
    name: "create_goal",
    description:
      "Sets a goal that you then work on turn after turn. Only when the user asks for a goal in so many words; never for an ordinary task.",
    input: v.object({
      objective: v.string(),
      token_budget: optional(v.pipe(v.number(), v.integer(), v.minValue(1)), "Only if the user names one."),
    }),
    isExclusive: () => true,
    plan: ({ objective, token_budget }) => ({
      run: async () => (await load()).createForModel(objective, token_budget),
    }),
  });
  return { ...tool, namespace: "goals" };
}
