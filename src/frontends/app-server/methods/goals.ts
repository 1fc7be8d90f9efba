import * as v from "valibot";
import { GOAL_STATUSES } from "../../../protocol/extensions/goals.ts";
import { codexGoal } from "../codex/goals.ts";
import { subscribe } from "../codex/subscriber.ts";
import { AboutThread, type Methods, maybeText, method, threadMethod } from "./method.ts";
import { byId, inCodexWords } from "./thread-summary.ts";

const Change = v.object({
  threadId: v.string(),
  objective: maybeText,
  status: v.nullish(v.picklist(GOAL_STATUSES)),
  tokenBudget: v.nullish(v.number()),
  check: maybeText,
});

export const GOAL_METHODS: Methods = {
  "thread/goal/get": method(AboutThread, ({ threadId }, { threads, engine }) =>
    threads.inOrder(threadId, async () => {
      const goal = await (threads.find(threadId)?.handle.request("readGoal", {}) ??
        inCodexWords(threadId, engine.request("readStoredGoal", { query: byId(threadId) })));
      return { goal: goal && codexGoal(threadId, goal) };
    }),
  ),

  "thread/goal/set": threadMethod(Change, async ({ threadId, objective, status, ...rest }, thread, call) => {
    if (!thread.subscriberOf(call.connection)) subscribe(thread, call.connection);
    const change = { ...rest, objective: objective ?? undefined, status: status ?? undefined };
    call.reply({ goal: codexGoal(threadId, await thread.handle.request("setGoal", change)) });
    await thread.handle.request("pursueGoal", {});
  }),

  "thread/goal/clear": threadMethod(AboutThread, async (_params, { handle }) => ({
    cleared: await handle.request("clearGoal", {}),
  })),
};
