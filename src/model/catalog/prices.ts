// Looks models up in the generated price lists, and prices their responses.
import type { TokenUsage } from "../../protocol/usage.ts";
import type { ListedModel, Offer, Rate } from "./listed-model.ts";
import { PRICE_LISTS } from "./price-lists.generated.ts";

/** US dollars for a million tokens. */
export interface Prices {
  readonly input: number;
  readonly cachedInput: number;
  readonly cacheWrite: number;
  readonly output: number;
}

export interface Occasion {
  readonly at: Date;
  readonly serviceTier: string | undefined;
}

const STANDARD_TIERS = [undefined, "auto", "default", "standard"];

export function listedModels(list: string): readonly ListedModel[] {
  // Azure sells OpenAI's models at OpenAI's prices, except those that it lists itself.
  return [...(PRICE_LISTS[list] ?? []), ...(list === "azure" ? listedModels("openai") : [])];
}

export function findListed(list: string, slug: string): ListedModel | undefined {
  const name = slug.toLowerCase();
  return listedModels(list).find(({ id, match }) =>
    match === undefined ? id.toLowerCase() === name : new RegExp(`^(?:${match})`).test(name),
  );
}

/** Undefined when the list has no price for such a request. */
export function pricesOf(model: ListedModel, promptTokens: number, occasion: Occasion): Prices | undefined {
  const asked = occasion.serviceTier === "fast" ? "priority" : occasion.serviceTier;
  const tier = STANDARD_TIERS.includes(asked) ? undefined : asked;
  const offer = model.offers.findLast((other) => other.tier === tier && holds(other, occasion.at));
  const priceAt = (rate: Rate | undefined): number | undefined =>
    typeof rate === "object" ? rate.findLast(([above]) => above === 0 || promptTokens > above)?.[1] : rate;
  const input = priceAt(offer?.input);
  const output = priceAt(offer?.output);
  if (input === undefined || output === undefined) return undefined;
  return {
    input,
    cachedInput: priceAt(offer?.cached) ?? input,
    cacheWrite: priceAt(offer?.write) ?? input,
    output,
  };
}

/** What one response cost, in US dollars. */
export function costOf(
  list: string,
  slug: string,
  usage: TokenUsage,
  occasion: Occasion,
): number | undefined {
  const model = findListed(list, slug);
  const prices = model && pricesOf(model, usage.inputTokens, occasion);
  if (!prices) return undefined;
  const fresh = Math.max(0, usage.inputTokens - usage.cachedInputTokens - usage.cacheWriteInputTokens);
  const perMillion =
    fresh * prices.input +
    usage.cachedInputTokens * prices.cachedInput +
    usage.cacheWriteInputTokens * prices.cacheWrite +
    usage.outputTokens * prices.output;
  return perMillion / 1_000_000;
}

function holds({ from, hours }: Offer, at: Date): boolean {
  const [day = "", time = ""] = at.toISOString().split("T");
  if (from !== undefined && day < from) return false;
  if (!hours) return true;
  const [start, end] = hours;
  return start < end ? time >= start && time < end : time >= start || time < end;
}
