import * as v from "valibot";
import { taggedSection } from "../../context/sections.ts";
import type { Contribution, FeatureContext } from "../../engine/feature.ts";
import { functionTool } from "../../tools/function-tool.ts";
import type { Tool } from "../../tools/tool.ts";
import { Notes } from "./notes.ts";

const HINT =
  "Your context window is limited. Keep what you will need later with write_note: notes outlast the window. When little room is left, bring them up to date and call new_context.";

export function windowTools(context: FeatureContext): Contribution {
  const notes = new Notes(context);
  const tools = [
    tool("get_context_remaining", "Tells how much room is left in this context window.", {}, () =>
      remaining(context),
    ),
    tool(
      "new_context",
      "Goes on in an empty window, with only the user's latest request and your notes.",
      {},
      () => {
        context.startFreshWindow();
        return "A fresh context window begins with your next step.";
      },
    ),
    tool(
      "write_note",
      "Saves a note with this thread, in place of any with that name. Empty text removes it.",
      { name: v.string(), text: v.string() },
      ({ name, text }) => notes.write(name, text),
    ),
    tool("read_note", "Reads one of your notes.", { name: v.string() }, ({ name }) => notes.read(name)),
  ];
  /** The history of the window in which the model was last reminded. */
  let reminded: unknown;

  return {
    tools: () => tools,
    sections: () => [taggedSection("developer", "context_window", HINT)],
    carryOver: () => notes.index(),
    takeNews() {
      const threshold = context.config.compaction.remindAtTokensLeft ?? context.model.contextWindow / 8;
      if (context.tokensLeft() > threshold || reminded === context.history()) return undefined;
      reminded = context.history();
      return `${remaining(context)} Bring your notes up to date now.`;
    },
  };
}

function remaining(context: FeatureContext): string {
  return `You have ${context.tokensLeft()} tokens left in this context window.`;
}

function tool<const Entries extends v.ObjectEntries>(
  name: string,
  description: string,
  entries: Entries,
  answer: (input: v.InferOutput<v.ObjectSchema<Entries, undefined>>) => string,
): Tool {
  return functionTool({
    name,
    description,
    input: v.object(entries),
    isExclusive: () => false,
    plan: (input) => ({ run: async () => ({ output: answer(input) }) }),
  });
}
