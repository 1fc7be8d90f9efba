import type { Contribution, Feature, Span } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";
import { CITATION_TAGS, isMemoryOn, withdraw } from "./switch.ts";

/** A model may cite from habit, or because memory was on earlier in the thread. */
const STRAY_CITATIONS = CITATION_TAGS.map((tag): Span => ({ tag, isStray: true }));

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
  if (!isMemoryOn(context.config.layers))
    return { ...always, spans: () => STRAY_CITATIONS, onTurnStart: () => withdraw(context) };
  return { ...always, ...(await import("./thread-memory.ts")).threadMemory(context) };
};

export const memoryRequests: LoadHandlers = async () => (await import("./requests.ts")).memoryHandlers;
