export interface TokenUsage {
  /** Includes the cached tokens. */
  readonly inputTokens: number;
  readonly cachedInputTokens: number;
  readonly cacheWriteInputTokens: number;
  /** Includes the reasoning tokens. */
  readonly outputTokens: number;
  readonly reasoningOutputTokens: number;
  /** In US dollars, at list prices. Undefined when the price of any of these tokens is unknown. */
  readonly costUsd?: number;
  /** What one response counts toward a token budget, if its server says. */
  readonly budgetUnits?: number;
}

export const NO_USAGE: TokenUsage = {
  inputTokens: 0,
  cachedInputTokens: 0,
  cacheWriteInputTokens: 0,
  outputTokens: 0,
  reasoningOutputTokens: 0,
};

export function addUsage(a: TokenUsage, b: TokenUsage): TokenUsage {
  return {
    inputTokens: a.inputTokens + b.inputTokens,
    cachedInputTokens: a.cachedInputTokens + b.cachedInputTokens,
    cacheWriteInputTokens: a.cacheWriteInputTokens + b.cacheWriteInputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    reasoningOutputTokens: a.reasoningOutputTokens + b.reasoningOutputTokens,
    costUsd: addCosts(a, b),
  };
}

function addCosts(...usages: TokenUsage[]): number | undefined {
  let sum = 0;
  for (const { costUsd, inputTokens, outputTokens } of usages) {
    if (costUsd === undefined && inputTokens + outputTokens > 0) return undefined;
    sum += costUsd ?? 0;
  }
  return sum;
}

/** The spelling that rollouts and `exec --json` use. */
export function snakeCaseUsage(usage: TokenUsage): Record<string, number> {
  return {
    input_tokens: usage.inputTokens,
    cached_input_tokens: usage.cachedInputTokens,
    cache_write_input_tokens: usage.cacheWriteInputTokens,
    output_tokens: usage.outputTokens,
    reasoning_output_tokens: usage.reasoningOutputTokens,
  };
}

/** How full the context window is, in tokens. */
export interface ContextUsage {
  readonly used: number;
  readonly window: number;
}
