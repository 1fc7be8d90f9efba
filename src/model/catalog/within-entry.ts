// Holds the config to what a model's entry says that it can do.
import type { ModelConfig } from "../../config/config.ts";
import type { CatalogEntry } from "./catalog.ts";

/** A catalog lists only the tiers that cost more. */
const UNLISTED_TIERS = ["flex", "default", "auto"];

export function tierOnWire(tier: string | undefined): string | undefined {
  return tier === "fast" ? "priority" : tier;
}

/** Each setting that gives way has a warning. */
export function withinEntry(
  config: ModelConfig,
  entry: CatalogEntry | undefined,
): { config: ModelConfig; warnings: string[] } {
  const warnings: string[] = [];
  if (!entry) return { config, warnings };
  let { contextWindow, serviceTier } = config;
  const { slug, maxContextWindow, serviceTiers } = entry;

  if (contextWindow && maxContextWindow && contextWindow > maxContextWindow) {
    warnings.push(
      `model_context_window is ${contextWindow}, but the catalog's max_context_window for "${slug}" is ${maxContextWindow}, so Tiro uses that.`,
    );
    contextWindow = maxContextWindow;
  }
  const tier = tierOnWire(serviceTier);
  if (tier && serviceTiers && ![...serviceTiers.map(tierOnWire), ...UNLISTED_TIERS].includes(tier)) {
    warnings.push(`The catalog lists no service tier "${tier}" for "${slug}", so Tiro asks for none.`);
    serviceTier = undefined;
  }
  return { config: { ...config, contextWindow, serviceTier }, warnings };
}
