// The events that read the same to every client, whatever it has heard before.
import type { Decision } from "../../../protocol/decisions.ts";
import type { Event } from "../../../protocol/events.ts";
import type { LoadedThread } from "../threads/loaded-thread.ts";
import type { EventOf } from "../threads/thread-view.ts";
import { autoReviewNotifications } from "./auto-reviews.ts";
import { goalNotification } from "./goals.ts";
import { hookNotification } from "./hook-runs.ts";
import { codexUsage, threadSettings } from "./shapes.ts";
import { voiceNotifications } from "./voice.ts";

type Notification = readonly [method: string, params: object];

export function notificationsOf(event: Event, thread: LoadedThread): readonly Notification[] {
  switch (event.type) {
    case "planUpdated":
      return [
        ["turn/plan/updated", { turnId: event.turnId, explanation: event.explanation, plan: event.plan }],
      ];
    case "commandInput":
      return [typed(event)];
    case "autoReview":
      return autoReviewNotifications(event, thread);
    case "decision":
      return [...autoReviewNotifications(event, thread), ...connectionChanges(event.decision)];
    case "goalChanged":
      return [goalNotification(thread.id, event)];
    case "voice":
      return voiceNotifications(event.update);
    case "hookRun":
      return [hookNotification(event.turnId, event.run)];
    case "turnDiff":
      return [["turn/diff/updated", { turnId: event.turnId, diff: event.diff }]];
    case "tokenUsage":
      return [usage(event)];
    case "retrying":
      return [retry(event)];
    case "settingsChanged":
      return [["thread/settings/updated", { threadSettings: threadSettings(event.info) }]];
    case "warning":
      return [["warning", { message: event.message }]];
    default:
      return [];
  }
}

function typed({ turnId, itemId, sessionId, text }: EventOf<"commandInput">): Notification {
  const params = { turnId, itemId, processId: String(sessionId), stdin: text };
  return ["item/commandExecution/terminalInteraction", params];
}

function usage({ turnId, total, last, context }: EventOf<"tokenUsage">): Notification {
  const tokenUsage = { total: codexUsage(total), last: codexUsage(last), modelContextWindow: context.window };
  return ["thread/tokenUsage/updated", { turnId, tokenUsage }];
}

function retry({ turnId, attempt, limit, cause }: EventOf<"retrying">): Notification {
  const error = {
    message: `Reconnecting... ${limit > 0 ? `${attempt}/${limit}` : "waiting for network"}`,
    codexErrorInfo: { responseStreamDisconnected: { httpStatusCode: null } },
    additionalDetails: cause,
  };
  return ["error", { turnId, error, willRetry: true }];
}

function connectionChanges({ kind, outcome, subject: environmentId }: Decision): Notification[] {
  if (kind !== "environment") return [];
  return [[`thread/environment/${outcome === "lost" ? "disconnected" : "connected"}`, { environmentId }]];
}
