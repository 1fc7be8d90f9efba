import { featureTable, oneOf, readSettings, table, wholeNumber } from "../../config/schema.ts";
import type { Feature } from "../../engine/feature.ts";
import { type HistoryEntry, isCallOutput, textOf } from "../../protocol/history.ts";

const DEFAULT_INTERVAL_SECONDS = 300;
const TOLD_TIME = /^<current_time>(.+) UTC<\/current_time>$/;

const schema = table(() => ({
  features: table(() => ({
    current_time_reminder: featureTable(() => ({
      reminder_interval_seconds: wholeNumber(0),
      delivery_mode: oneOf(["any_inference", "after_user_or_tool_output"]),
    })),
  })),
}));

/** Tells the model the time: in each new window, and again whenever the interval has passed. */
export const clockFeature: Feature = (context) => {
  const settings = readSettings(schema, context.config.layers).features?.current_time_reminder;
  if (!settings?.enabled) return {};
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
      return `<current_time>${new Date().toISOString().slice(0, 19).replace("T", " ")} UTC</current_time>`;
    },
  };
};

/** The history is the record, so a resumed thread is not told again too soon. */
function lastTold(history: readonly HistoryEntry[]): number | undefined {
  const timeIn = (entry: HistoryEntry | undefined): string | undefined =>
    entry?.type === "message" && entry.role === "developer"
      ? TOLD_TIME.exec(textOf(entry.content))?.[1]
      : undefined;
  const time = timeIn(history.findLast(timeIn));
  return time === undefined ? undefined : Date.parse(`${time}Z`);
}
