import type { Contribution, Feature } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";
import { isMemoryOn, withdraw } from "./switch.ts";

/** Memory across threads. While it is off, nothing more is loaded until the user asks about it. */
export const memoryFeature: Feature = async (context) => {
  const always: Contribution = {
    commands: [
      {
        name: "memory",
        usage: "[note TEXT | forget NAME | off | on]",
        summary: "Show what is remembered across threads, or change it",
        run: async (argument) => (await import("./command.ts")).memoryCommand(context, argument),
      },
    ],
    requests: async () => (await import("./command.ts")).threadHandlers(context),
  };
  if (!isMemoryOn(context.config.layers)) return { ...always, onTurnStart: () => withdraw(context) };
  return { ...always, ...(await import("./thread-memory.ts")).threadMemory(context) };
};

export const memoryRequests: LoadHandlers = async () => (await import("./requests.ts")).memoryHandlers;
