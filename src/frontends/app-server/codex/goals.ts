import type { Goal, GoalEvent } from "../../../protocol/extensions/goals.ts";

export function codexGoal(threadId: string, { reason: _reason, check: _check, ...goal }: Goal): object {
  return { threadId, ...goal };
}

export function goalNotification(
  threadId: string,
  { goal, duringTurnId }: GoalEvent,
): [method: string, params: object] {
  if (!goal) return ["thread/goal/cleared", {}];
  return ["thread/goal/updated", { turnId: duringTurnId, goal: codexGoal(threadId, goal) }];
}
