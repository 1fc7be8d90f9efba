import * as v from "valibot";
import { estimateTokens } from "../base/text.ts";
import { type HistoryEntry, type MediaPart, partsOf } from "../protocol/history.ts";
import { NO_USAGE, type TokenUsage } from "../protocol/usage.ts";
import { tokensOfMedia, urlOf } from "./media.ts";

const Count = v.fallback(v.optional(v.pipe(v.number(), v.safeInteger(), v.minValue(0))), undefined);
const InputDetails = v.nullish(v.object({ cached_tokens: Count, cache_write_tokens: Count }));
const OutputDetails = v.nullish(v.object({ reasoning_tokens: Count }));

/** Gateways mix the names of both OpenAI wires, so one schema reads them all. */
const Usage = v.object({
  input_tokens: Count,
  output_tokens: Count,
  input_tokens_details: InputDetails,
  output_tokens_details: OutputDetails,
  total_tokens: Count,
  prompt_tokens: Count,
  completion_tokens: Count,
  prompt_tokens_details: InputDetails,
  completion_tokens_details: OutputDetails,
  prompt_cache_hit_tokens: Count,
  cached_tokens: Count,
  codex_rollout_budget_units: v.fallback(
    v.optional(v.pipe(v.number(), v.finite(), v.minValue(0))),
    undefined,
  ),
});

/** Undefined when the server has reported nothing, or only zeros. */
export function readUsage(value: unknown): TokenUsage | undefined {
  if (!value) return undefined;
  const { success, output: usage } = v.safeParse(Usage, value);
  if (!success) return undefined;
  const inputTokens = usage.prompt_tokens || usage.input_tokens;
  if (!inputTokens) return undefined;
  const input = usage.prompt_tokens_details ?? usage.input_tokens_details;
  const output = usage.completion_tokens_details ?? usage.output_tokens_details;
  const visibleTokens = usage.completion_tokens || usage.output_tokens || 0;
  // Gemini counts its thinking in the total alone.
  const unlistedTokens = Math.max((usage.total_tokens ?? 0) - inputTokens - visibleTokens, 0);
  const budgetUnits = usage.codex_rollout_budget_units;
  return {
    inputTokens,
    cachedInputTokens: input?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens ?? 0,
    cacheWriteInputTokens: input?.cache_write_tokens ?? 0,
    outputTokens: visibleTokens + unlistedTokens,
    reasoningOutputTokens: output?.reasoning_tokens || unlistedTokens,
    ...(budgetUnits !== undefined && { budgetUnits }),
  };
}

/** `media` are those in the body: the length of their URLs says nothing about their cost. */
export function estimateUsage(
  bodyBytes: number,
  media: readonly MediaPart[],
  reply: readonly HistoryEntry[],
): TokenUsage {
  const textBytes = media.reduce((bytes, part) => bytes - urlOf(part).length, bodyBytes);
  const mediaTokens = media.reduce((tokens, part) => tokens + tokensOfMedia(part), 0);
  return {
    ...NO_USAGE,
    inputTokens: estimateTokens(Math.max(0, textBytes)) + mediaTokens,
    outputTokens: estimateTokens(Buffer.byteLength(JSON.stringify(reply))),
  };
}

export function imageUrls(history: readonly HistoryEntry[]): string[] {
  return history.flatMap(partsOf).flatMap((part) => (part.type === "input_image" ? [part.image_url] : []));
}
