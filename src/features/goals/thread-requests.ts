import * as v from "valibot";
import { GOAL_STATUSES, type GoalThreadRequests } from "../../protocol/extensions/goals.ts";
import type { Handlers } from "../../protocol/requester.ts";
import type { Pursuit } from "./pursuit.ts";

export function goalThreadRequests(
  loaded: () => Pursuit | undefined,
  load: () => Promise<Pursuit>,
): Handlers<GoalThreadRequests, unknown> {
  const nothing = v.object({});
  return {
    readGoal: { params: nothing, run: () => loaded()?.keeper.goal ?? null },
    setGoal: {
      params: v.object({
        objective: v.optional(v.string()),
        status: v.optional(v.picklist(GOAL_STATUSES)),
        check: v.nullish(v.string()),
        tokenBudget: v.nullish(v.number()),
      }),
      run: async (change) => (await load()).set(change),
    },
    pursueGoal: { params: nothing, run: () => loaded()?.pursue() ?? null },
    clearGoal: { params: nothing, run: () => loaded()?.keeper.clear() ?? false },
  };
}
