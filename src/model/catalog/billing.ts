// Whose prices hold at a provider.
import type { ProviderConfig } from "../../config/config.ts";

const LISTS_BY_HOST: readonly (readonly [RegExp, string])[] = [
  [/^api\.openai\.com$/, "openai"],
  [/^api\.anthropic\.com$/, "anthropic"],
  [/^generativelanguage\.googleapis\.com$/, "gemini"],
  [/^api\.deepseek\.com$/, "deepseek"],
  [/^openrouter\.ai$/, "openrouter"],
  [/\.(openai|cognitiveservices|services\.ai)\.azure\.com$/, "azure"],
  [/^bedrock-mantle\.[\w-]+\.api\.aws$/, "amazon-bedrock"],
];
const OWN_SERVERS = ["ollama", "lmstudio", "llamacpp", "vllm"];

export function isOwnServer({ kind }: ProviderConfig): boolean {
  return OWN_SERVERS.some((id) => id === kind);
}

/** Ollama passes a model with a `cloud` tag on to its paid service. */
export function isFree(provider: ProviderConfig, slug: string): boolean {
  return isOwnServer(provider) && !/[:-]cloud$/.test(slug) && hostOf(provider) !== "ollama.com";
}

/** The name of the provider's price list. A gateway has none, since it may charge anything. */
export function priceListOf(provider: ProviderConfig): string | undefined {
  return sellerAt(provider) ?? (isOwnServer(provider) ? undefined : provider.kind);
}

/** Whose own address the provider has, whatever the config calls it. */
export function sellerAt(provider: ProviderConfig): string | undefined {
  const host = hostOf(provider);
  return LISTS_BY_HOST.find(([pattern]) => pattern.test(host))?.[1];
}

function hostOf({ baseUrl }: ProviderConfig): string {
  return URL.canParse(baseUrl) ? new URL(baseUrl).hostname : "";
}
