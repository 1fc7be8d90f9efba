import { once } from "../../base/async.ts";
import { flag, readSettings, table } from "../../config/schema.ts";
import { taggedSection } from "../../context/sections.ts";
import type { Feature } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";
import { createGoalTool } from "./create-tool.ts";
import type { Pursuit } from "./pursuit.ts";

const SettingsSchema = table(() => ({ features: table(() => ({ goals: flag })) }));

/** Withdraws a goal that a copied or resumed conversation still tells of. */
const noGoal = () => [taggedSection("user", "thread_goal", undefined)];

/** Nothing more is loaded until the thread has a goal. */
export const goalsFeature: Feature = async (context) => {
  // A sub-agent works on what its parent gives it.
  if (context.request.agent) return { sections: noGoal };
  const isOn = readSettings(SettingsSchema, context.config.layers).features?.goals ?? true;
  let turnId: string | null = null;
  let pursuit: Pursuit | undefined;
  const load = once(async () => {
    pursuit = new (await import("./pursuit.ts")).Pursuit(context, () => turnId, isOn);
    return pursuit;
  });
  const requests = async () => (await import("./thread-requests.ts")).goalThreadRequests(() => pursuit, load);
  if (!isOn) return { requests, sections: noGoal };
  if (context.readState("goal") !== undefined) await load();
  // With nobody there to stop it, a model must not set itself going.
  const creating = context.request.isAttended ? [createGoalTool(load)] : [];

  return {
    tools: () => [...creating, ...(pursuit?.tools() ?? [])],
    sections: () => pursuit?.sections() ?? [],
    takeNews: () => pursuit?.takeNews(),
    onTurnStart(turn) {
      turnId = turn.id;
      pursuit?.onTurnStart();
    },
    beforeStep: () => pursuit?.beforeStep(),
    onRequest: () => pursuit?.onRequest(),
    aroundCall: (pending) => pursuit?.aroundCall(pending) ?? pending.run(pending.call),
    onTurnEnd(turn, end) {
      pursuit?.onTurnEnd(turn, end);
      turnId = null;
    },
    onEvent: (event) => pursuit?.onEvent(event),
    requests,
    commands: [
      {
        name: "goal",
        usage: "[TEXT | pause | resume | clear | check `COMMAND` | budget TOKENS]",
        summary: "Keep working, turn after turn, until a goal is reached",
        run: async (argument) => (await import("./command.ts")).goalCommand(await load(), argument.trim()),
      },
    ],
  };
};

export const goalsRequests: LoadHandlers = async () => (await import("./stored-goal.ts")).storedGoalRequests;
