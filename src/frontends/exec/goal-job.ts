// `tiro exec --goal`.
import type { InputOp, TurnEnd } from "../../protocol/events.ts";
import { GOAL_STATUS_WORDS, type Goal, type GoalChange } from "../../protocol/extensions/goals.ts";
import { type Arguments, UsageError } from "../cli/arguments.ts";
import { countFlag } from "../cli/count-flag.ts";
import type { Job } from "./job.ts";

/** `readInput` is given what to say if the command line has no prompt. */
export async function goalJob(
  args: Arguments,
  readInput: (fallback: string) => Promise<InputOp>,
): Promise<Job> {
  const change = changeOf(args);
  let goal: Goal | null = null;
  let threadId = "";
  return {
    op: await readInput(change.objective ?? "Go on with the goal."),
    async prepare(thread) {
      threadId = thread.info.id;
      await thread.request("setGoal", change);
    },
    observe(event) {
      if (event.type === "goalChanged") goal = event.goal;
    },
    goesOn: () => goal?.status === "active",
    conclude(outcome) {
      if (!goal || goal.status === "complete") return outcome;
      return { ...outcome, end: unfinished(goal, args.has("ephemeral") ? undefined : threadId) };
    },
  };
}

function changeOf(args: Arguments): GoalChange {
  if (args.has("goal") === args.has("resume-goal"))
    throw new UsageError("Pass either --goal TEXT or, with exec resume, --resume-goal.");
  for (const flag of ["plan", "output-schema"] as const)
    if (args.has(flag)) throw new UsageError(`--${flag} and a goal cannot be used together.`);
  const objective = args.value("goal");
  if (objective?.trim() === "") throw new UsageError("--goal takes what should be true at the end.");
  const tokenBudget = countFlag(args, "goal-budget");
  return { objective, status: "active", check: args.value("check"), tokenBudget };
}

function unfinished({ status, reason }: Goal, threadId: string | undefined): TurnEnd {
  const why =
    status === "active" ? "not reached" : `${GOAL_STATUS_WORDS[status]}: ${reason.replace(/\.$/, "")}`;
  const nextStep = threadId ? `\nTo go on: tiro exec resume ${threadId} --resume-goal` : "";
  const message = `The goal is ${why}.${nextStep}`;
  return { status: "failed", error: { message, ...(status === "budgetLimited" && { kind: "budget" }) } };
}
