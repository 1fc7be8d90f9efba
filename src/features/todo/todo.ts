// `update_plan`: a to-do list that the model keeps and the user watches.
import * as v from "valibot";
import type { Feature, FeatureContext } from "../../engine/feature.ts";
import { functionTool, optional } from "../../tools/function-tool.ts";
import type { Tool } from "../../tools/tool.ts";

const STATUSES = { pending: "pending", in_progress: "inProgress", completed: "completed" } as const;

const Plan = v.array(
  v.object({ step: v.string(), status: v.picklist(["pending", "in_progress", "completed"]) }),
);

function updatePlanTool(context: FeatureContext): Tool {
  return functionTool({
    name: "update_plan",
    description:
      "Shows the user your to-do list. Use it for work of several distinct steps, not for a simple task. Send the whole list each time, with one step in progress, and keep it current.",
    input: v.object({
      plan: Plan,
      explanation: optional(v.string(), "Why the plan changed."),
    }),
    isExclusive: () => false,

    plan: (input, { report }) => ({
      async run() {
        const plan = input.plan.map(({ step, status }) => ({ step, status: STATUSES[status] }));
        context.saveState("plan", input.plan);
        report.emit({ type: "planUpdated", explanation: input.explanation ?? null, plan });
        return { output: "Plan updated" };
      },
    }),
  });
}

export const todoFeature: Feature = (context) => {
  const tools = [updatePlanTool(context)];
  return {
    tools: () => (context.config.tools.updatePlan ? tools : []),
    carryOver() {
      const plan = context.readState("plan");
      if (!v.is(Plan, plan) || plan.length === 0) return undefined;
      return `Your plan:\n${plan.map(({ step, status }) => `- [${status}] ${step}`).join("\n")}`;
    },
  };
};
