// The keys that govern the context window and the budget.
import * as v from "valibot";
import type { Config, ProviderConfig } from "./config.ts";
import { readPromptFile } from "./prompt-file.ts";
import {
  featureTable,
  filledText,
  flag,
  mapOf,
  oneOf,
  readSettings,
  table,
  text,
  wholeNumber,
} from "./schema.ts";

const DEFAULT_BACKGROUND_PERCENT = 70;

const percent = v.lazy(() => v.pipe(wholeNumber(0), v.maxValue(100, "a percentage, 100 at most")));
const amount = v.lazy(() => v.pipe(v.number("a number, 0 or more"), v.minValue(0, "a number, 0 or more")));

const schema = table(() => ({
  model_auto_compact_token_limit: wholeNumber(0),
  model_auto_compact_token_limit_scope: oneOf(["total", "body_after_prefix"]),
  model_post_turn_compact_threshold_percent: percent,
  compact_prompt: text,
  experimental_compact_prompt_file: filledText,
  model_providers: mapOf(
    table(() => ({ capabilities: table(() => ({ remote_compaction: oneOf(["v2", "unsupported"]) })) })),
  ),
  budget: table(() => ({ max_tokens: wholeNumber(1), max_cost: amount, max_steps: wholeNumber(1) })),
  features: table(() => ({
    async_compaction: featureTable(() => ({ model_async_compact_threshold_percent: percent })),
    token_budget: featureTable(() => ({ reminder_threshold_tokens: wholeNumber(1) })),
    rollout_budget: featureTable(() => ({
      enforce_limit: flag,
      limit_tokens: wholeNumber(1),
      reminder_at_remaining_tokens: v.array(wholeNumber(1), "a list of numbers"),
      sampling_token_weight: amount,
      prefill_token_weight: amount,
    })),
  })),
}));

export function contextConfig(
  layers: Config["layers"],
  provider: ProviderConfig,
): Pick<Config, "compaction" | "budget"> {
  const settings = readSettings(schema, layers);
  const background = settings.features?.async_compaction;
  const remote = settings.model_providers?.[provider.id]?.capabilities?.remote_compaction;
  const shared = settings.features?.rollout_budget?.enabled ? settings.features.rollout_budget : {};
  return {
    compaction: {
      tokenLimit: settings.model_auto_compact_token_limit || undefined,
      countsBodyOnly: settings.model_auto_compact_token_limit_scope === "body_after_prefix",
      afterTurnPercent: settings.model_post_turn_compact_threshold_percent ?? 0,
      backgroundPercent: background?.enabled
        ? (background.model_async_compact_threshold_percent ?? DEFAULT_BACKGROUND_PERCENT)
        : 0,
      prompt:
        settings.compact_prompt?.trim() ||
        readPromptFile("experimental_compact_prompt_file", settings.experimental_compact_prompt_file, layers),
      modelManagesWindow: settings.features?.token_budget?.enabled ?? false,
      remindAtTokensLeft: settings.features?.token_budget?.reminder_threshold_tokens,
      isRemote: provider.wireApi === "responses" && (remote ? remote === "v2" : provider.kind === "openai"),
    },
    budget: {
      maxTokens: settings.budget?.max_tokens ?? shared.limit_tokens,
      maxCost: settings.budget?.max_cost,
      maxSteps: settings.budget?.max_steps,
      enforcesTokens: settings.budget?.max_tokens !== undefined || (shared.enforce_limit ?? true),
      outputWeight: shared.sampling_token_weight ?? 1,
      inputWeight: shared.prefill_token_weight ?? 1,
      remindAtTokensLeft: shared.reminder_at_remaining_tokens,
    },
  };
}
