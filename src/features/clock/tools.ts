import { setTimeout } from "node:timers/promises";
import * as v from "valibot";
import { functionTool } from "../../tools/function-tool.ts";
import type { Tool, ToolResult } from "../../tools/tool.ts";

const NAMESPACE = { name: "clock", description: "Time." };
const LONGEST_SLEEP_MS = 12 * 60 * 60 * 1000;

/** Gives signals that abort when something waits for the model, such as the user's input or an agent's mail. */
type Arrivals = (until: AbortSignal) => AbortSignal[];

export function clockTools(arrivals: Arrivals): { time: Tool; sleep: Tool } {
  const time = functionTool({
    name: "curr_time",
    description: "Gives the time in UTC.",
    input: v.object({}),
    valueType: "{ current_time: string }",
    isExclusive: () => false,
    plan: () => ({
      async run(): Promise<ToolResult> {
        const value = { current_time: currentTime() };
        return { output: JSON.stringify(value), value };
      },
    }),
  });
  const sleep = functionTool({
    name: "sleep",
    description: "Waits. New input ends the wait early.",
    input: v.object({ duration_ms: v.pipe(v.number(), v.minValue(1), v.maxValue(LONGEST_SLEEP_MS)) }),
    isExclusive: () => true,
    plan: ({ duration_ms }) => ({ run: (signal: AbortSignal) => wait(duration_ms, arrivals, signal) }),
  });
  // A cell would yield long before a long sleep ends.
  return { time: inNamespace(time), sleep: { ...inNamespace(sleep), staysDirect: true } };
}

export function currentTime(): string {
  return `${new Date().toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

async function wait(ms: number, arrivals: Arrivals, signal: AbortSignal): Promise<ToolResult> {
  const startedAt = performance.now();
  const awake = new AbortController();
  const early = AbortSignal.any([signal, ...arrivals(awake.signal)]);
  const ending = await setTimeout(ms, "Sleep completed.", { signal: early }).catch(
    () => "Sleep interrupted by new input.",
  );
  awake.abort();
  signal.throwIfAborted();
  const seconds = (performance.now() - startedAt) / 1000;
  return { output: `Wall time: ${seconds.toFixed(4)} seconds\n${ending}`, fingerprint: null };
}

function inNamespace(tool: Tool): Tool {
  return {
    ...tool,
    namespace: NAMESPACE.name,
    spec: (model) => ({ ...tool.spec(model), namespace: NAMESPACE }),
  };
}
