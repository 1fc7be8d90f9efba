import * as v from "valibot";
import { AboutThread, type Methods, method, threadMethod } from "./method.ts";

const ModeParams = v.object({ ...AboutThread.entries, mode: v.picklist(["enabled", "disabled"]) });
const StatusParams = v.nullish(
  v.object({
    minConsolidatedThreads: v.nullish(v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(4096)), 20),
  }),
  {},
);

export const MEMORY_METHODS: Methods = {
  "thread/memoryMode/set": method(ModeParams, async ({ threadId, mode }, { engine }) => {
    const query = { type: "named", idOrName: threadId } as const;
    await engine.request("setThreadMemory", { query, isRemembered: mode === "enabled" });
    return {};
  }),

  "thread/memory/read": threadMethod(AboutThread, async (_params, { handle }) => ({
    summary: await handle.request("readMemorySummary", {}),
  })),

  "memory/status": method(StatusParams, async ({ minConsolidatedThreads }, { engine, config }) => {
    const { version, threads } = await engine.request("readMemory", { config });
    const count = version === "v2" ? threads.filter(({ isConsolidated }) => isConsolidated).length : 0;
    return { v2ConsolidatedThreads: count, v2Ready: count >= minConsolidatedThreads };
  }),

  "memory/reset": async (_params, { engine }) => {
    await engine.request("clearMemory", {});
    return {};
  },
};
