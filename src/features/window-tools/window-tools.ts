import * as v from "valibot";
import { featureTable, orIgnored, readSettings, table, text, wholeNumber } from "../../config/schema.ts";
import { taggedSection } from "../../context/sections.ts";
import type { Contribution, FeatureContext } from "../../engine/feature.ts";
import { functionTool } from "../../tools/function-tool.ts";
import type { Tool } from "../../tools/tool.ts";
import { Notes } from "./notes.ts";

const HINT =
  "Your context window is limited. Keep what you will need later with write_note: notes outlast the window. When little room is left, bring them up to date and call new_context.";

const REMINDER =
  "You have {n_remaining} tokens left in this context window. Bring your notes up to date now.";
const DEFAULT_SPARE_TOKENS = 16_384;

const TextsSchema = table(() => ({
  features: table(() => ({
    token_budget: featureTable(() => ({
      guidance_message: orIgnored(text),
      reminder_message_template: orIgnored(text),
      auto_compact_fallback_prompt: orIgnored(text),
      auto_compact_fallback_buffer_tokens: orIgnored(wholeNumber(1)),
    })),
  })),
}));

export function windowTools(context: FeatureContext): Contribution {
  const given = readSettings(TextsSchema, context.config.layers).features?.token_budget ?? {};
  const lastCall = given.auto_compact_fallback_prompt?.trim();
  const isReminderDue = oncePerWindow(context);
  const isLastCallDue = oncePerWindow(context);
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

  return {
    tools: () => tools,
    sections: () => [taggedSection("developer", "context_window", given.guidance_message?.trim() || HINT)],
    carryOver: () => notes.index(),
    spareTokens: lastCall ? (given.auto_compact_fallback_buffer_tokens ?? DEFAULT_SPARE_TOKENS) : 0,
    takeNews() {
      const left = context.tokensLeft();
      const threshold = context.config.compaction.remindAtTokensLeft ?? context.model.contextWindow / 8;
      const reminder = given.reminder_message_template?.trim() || REMINDER;
      const news = [
        left <= threshold && isReminderDue() && reminder.replaceAll("{n_remaining}", String(left)),
        left === 0 && isLastCallDue() && lastCall,
      ];
      return news.filter(Boolean).join("\n\n");
    },
  };
}

/** Gives a function that says yes the first time that it is asked in each window. */
function oncePerWindow(context: FeatureContext): () => boolean {
  let askedIn: unknown;
  return () => {
    const isFirst = askedIn !== context.history();
    askedIn = context.history();
    return isFirst;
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
