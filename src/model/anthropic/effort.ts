// A reasoning effort as Anthropic's settings for thinking.
import type { OutputConfig, ThinkingConfigParam } from "@anthropic-ai/sdk/resources/messages";
import type { Quirks } from "../quirks.ts";

type Effort = NonNullable<OutputConfig["effort"]>;

const NEAREST_EFFORT: ReadonlyMap<string, Effort> = new Map([
  ["minimal", "low"],
  ["ultra", "max"],
]);
const BUDGETS: Readonly<Record<Effort, number>> = {
  low: 2048,
  medium: 8192,
  high: 16_384,
  xhigh: 24_576,
  max: 49_152,
};
const SMALLEST_BUDGET = 1024;
/** Thinking counts toward the output limit, and must leave room for the answer. */
const THINKING_SHARE = 3 / 4;

/** With no effort set, the model does what it does by default. */
export function effortSettings(
  asked: string | undefined,
  maxTokens: number,
  quirks: Quirks,
): { thinking?: ThinkingConfigParam; effort?: Effort } {
  if (asked === undefined) return {};
  const takesThinking = !quirks.has("refusesThinking");
  if (asked === "none") return takesThinking ? { thinking: { type: "disabled" } } : {};

  // The server judges a word that is not known here.
  const effort = NEAREST_EFFORT.get(asked) ?? (asked as Effort);
  if (quirks.has("needsThinkingBudget")) {
    const budget_tokens = Math.min(BUDGETS[effort] ?? BUDGETS.medium, Math.floor(maxTokens * THINKING_SHARE));
    const fits = budget_tokens >= SMALLEST_BUDGET;
    return takesThinking && fits ? { thinking: { type: "enabled", budget_tokens } } : {};
  }
  return {
    thinking: takesThinking ? { type: "adaptive", display: "summarized" } : undefined,
    effort: quirks.has("refusesEffort") ? undefined : effort,
  };
}
