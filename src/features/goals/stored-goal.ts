import * as v from "valibot";
import type { RequestContext } from "../../engine/host.ts";
import type { GoalRequests } from "../../protocol/extensions/goals.ts";
import { ThreadQuerySchema } from "../../protocol/request-schemas.ts";
import type { Handlers } from "../../protocol/requester.ts";
import { findThread } from "../../store/find-thread.ts";
import { readPast } from "../../store/past.ts";
import { replay } from "../../store/replay.ts";
import { goalIn, STATE_KEY } from "./goal-keeper.ts";

export const storedGoalRequests: Handlers<GoalRequests, RequestContext> = {
  readStoredGoal: {
    params: v.object({ query: ThreadQuerySchema }),
    async run({ query }, { homes }) {
      const { lines } = readPast(await findThread(homes, query), homes, []);
      return goalIn(replay(lines).featureState.get(STATE_KEY));
    },
  },
};
