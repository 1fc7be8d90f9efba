import type { Contribution, FeatureContext } from "../../engine/feature.ts";
import { type HistoryEntry, isCallOutput, textOf } from "../../protocol/history.ts";
import { currentTime } from "./tools.ts";

const DEFAULT_INTERVAL_SECONDS = 300;
const TOLD_TIME = /^<current_time>(.+) UTC<\/current_time>$/;

interface Settings {
  readonly reminder_interval_seconds?: number;
  readonly delivery_mode?: string;
}

/** Tells the model the time: in each new window, and again whenever the interval has passed. */
export function timeReminder(context: FeatureContext, settings: Settings): Contribution {
  const intervalMs = (settings.reminder_interval_seconds ?? DEFAULT_INTERVAL_SECONDS) * 1000;
  let isFirstStep = false;

  return {
    onTurnStart() {
      isFirstStep = true;
    },
    takeNews() {
      const history = context.history();
      const last = history.at(-1);
      const followsInput = isFirstStep || (last !== undefined && isCallOutput(last));
      isFirstStep = false;
      const toldAt = lastTold(history);
      const mayTell = followsInput || settings.delivery_mode !== "after_user_or_tool_output";
      if (toldAt !== undefined && !(mayTell && Date.now() - toldAt >= intervalMs)) return undefined;
      return `<current_time>${currentTime()}</current_time>`;
    },
  };
}

/** The history is the record, so a resumed thread is not told again too soon. */
function lastTold(history: readonly HistoryEntry[]): number | undefined {
  const timeIn = (entry: HistoryEntry | undefined): string | undefined =>
    entry?.type === "message" && entry.role === "developer"
      ? TOLD_TIME.exec(textOf(entry.content))?.[1]
      : undefined;
  const time = timeIn(history.findLast(timeIn));
  return time === undefined ? undefined : Date.parse(`${time}Z`);
}
