import { once } from "../../base/async.ts";
import { featureTable, flag, oneOf, readSettings, table, wholeNumber } from "../../config/schema.ts";
import type { Feature, FeatureTurn } from "../../engine/feature.ts";

const schema = table(() => ({
  features: table(() => ({
    current_time_reminder: featureTable(() => ({
      reminder_interval_seconds: wholeNumber(0),
      delivery_mode: oneOf(["any_inference", "after_user_or_tool_output"]),
      sleep_tool: flag,
    })),
    sleep_tool: featureTable(() => ({ mode: oneOf(["model_driven", "always_on"]) })),
  })),
}));

/** Reminders of the time, and the tools that read it and wait. */
export const clockFeature: Feature = async (context) => {
  const { current_time_reminder: written, sleep_tool: sleeping } =
    readSettings(schema, context.config.layers).features ?? {};
  const reminder = written?.enabled ? written : undefined;
  let running: FeatureTurn | undefined;
  const arrivals = (until: AbortSignal): AbortSignal[] =>
    running ? [running.arrival(), context.mailArrival(until)] : [];
  const load = once(async () => (await import("./tools.ts")).clockTools(arrivals));

  return {
    ...(reminder && (await import("./reminder.ts")).timeReminder(context, reminder)),
    async tools(turn) {
      running = turn ?? running;
      const knowsClock = context.model.extraTools?.includes("clock") ?? false;
      const readsTime = knowsClock || reminder !== undefined;
      const sleeps =
        sleeping?.enabled !== false &&
        (sleeping?.mode === "always_on" || (reminder?.sleep_tool ?? knowsClock));
      if (!readsTime && !sleeps) return [];
      const { time, sleep } = await load();
      return [...(readsTime ? [time] : []), ...(sleeps ? [sleep] : [])];
    },
  };
};
