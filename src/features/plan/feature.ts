import * as v from "valibot";
import { once } from "../../base/async.ts";
import { flag, readSettings, table } from "../../config/schema.ts";
import { taggedSection } from "../../context/sections.ts";
import type { Feature, FeatureContext } from "../../engine/feature.ts";
import type { CommandResult } from "../../protocol/thread-requests.ts";
import type { Planning } from "./planning.ts";

const SettingsSchema = table(() => ({ features: table(() => ({ default_mode_request_user_input: flag })) }));
const MODE_KEY = "mode";
const PLAN_KEY = "proposedPlan";
const StoredPlanMode = v.object({ version: v.literal(1), name: v.literal("plan") });
const StoredPlan = v.object({ version: v.literal(1), text: v.string() });

/** What the model is told and given in plan mode. The engine's settings make the sandbox read-only. */
export const planFeature: Feature = async (context) => {
  const { thread } = context;
  const isStoredOn = (): boolean => v.is(StoredPlanMode, context.readState(MODE_KEY));
  const storeMode = (): void => {
    const name = thread.info.mode;
    if (isStoredOn() !== (name === "plan")) context.saveState(MODE_KEY, { version: 1, name });
  };
  // Where nobody could leave the mode, the front end's own choice holds.
  if (isStoredOn() && context.request.isAttended)
    await thread.request("configure", { mode: { name: "plan" } });

  const load = once(async () => {
    const keepPlan = (text: string): void => context.saveState(PLAN_KEY, { version: 1, text });
    return new (await import("./planning.ts")).Planning(context, keepPlan);
  });
  const ifOn = async (): Promise<Planning | undefined> => (thread.info.mode === "plan" ? load() : undefined);
  const { features } = readSettings(SettingsSchema, context.config.layers);
  // A sub-agent puts its questions to its parent.
  const asksInAnyMode = features?.default_mode_request_user_input === true && !context.request.agent;
  /** Set for the steps in plan mode. */
  let planning: Planning | undefined;

  return {
    async beforeStep(turn) {
      const before = planning;
      planning = await ifOn();
      storeMode();
      if (!before) await planning?.begin(turn);
    },
    sections: async () => [taggedSection("developer", "collaboration_mode", (await ifOn())?.instructions())],
    tools: async () => (thread.info.mode === "plan" || asksInAnyMode ? (await load()).tools : []),
    spans: () => planning?.spans ?? [],
    aroundCall: (pending, turn) => planning?.guard(pending, turn) ?? pending.run(pending.call),
    beforeEffect: (effect) => planning?.checkEffect(effect),
    onEvent(event) {
      if (event.type === "settingsChanged" && context.turnIds().length > 0) storeMode();
    },
    carryOver() {
      const plan = context.readState(PLAN_KEY);
      return v.is(StoredPlan, plan)
        ? `The last plan that you proposed, done or not:\n${plan.text}`
        : undefined;
    },
    commands: [
      {
        name: "plan",
        usage: "[TASK]",
        summary: "Plan before anything is changed, or leave plan mode",
        run: (task) => switchMode(context, task.trim()),
      },
    ],
  };
};

async function switchMode({ thread }: FeatureContext, task: string): Promise<CommandResult> {
  const name = task === "" && thread.info.mode === "plan" ? "default" : "plan";
  await thread.request("configure", { mode: { name } });
  if (task !== "") return { type: "input", text: task };
  const text = name === "plan" ? "Plan mode is on: Tiro reads, and changes nothing." : "Plan mode is off.";
  return { type: "markdown", text };
}
