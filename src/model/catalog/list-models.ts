// What `tiro models` shows.
import { describeError } from "../../base/errors.ts";
import { BUILT_IN_PROVIDERS } from "../../config/built-in-providers.ts";
import type { ModelConfig, ProcessEnv, ProviderConfig } from "../../config/config.ts";
import type { ModelListing, ModelSummary } from "../../protocol/requests.ts";
import { isFree, isOwnServer, priceListOf } from "./billing.ts";
import { BUNDLED_MODELS } from "./bundled.ts";
import { type CatalogEntry, findEntry } from "./catalog.ts";
import { findFamily } from "./families.ts";
import { probe } from "./find-server.ts";
import { readOwnModels } from "./own-models.ts";
import { findListed, listedModels, pricesOf } from "./prices.ts";
import { listServed, type ServedModel } from "./served-models.ts";

const FREE = { input: 0, cachedInput: 0, cacheWrite: 0, output: 0 };
const NOT_FOR_CODING = /audio|realtime|image|tts|transcribe|embed|live|^ft:/;

export async function listModels(config: ModelConfig, env: ProcessEnv): Promise<ModelListing> {
  const { provider, search } = config;
  const { models: own, warnings: ofCatalog } = await readOwnModels(config, env);
  const catalog = [...own, ...BUNDLED_MODELS];
  const warnings = [...ofCatalog];
  const noteFailure = (error: unknown): ServedModel[] => {
    warnings.push(`Cannot list the models of "${provider.id}": ${describeError(error)}`);
    return [];
  };
  const served =
    provider.auth.type === "missing" ? [] : await listServed({ provider, env }).catch(noteFailure);

  const list = priceListOf(provider);
  const listed = listedModels(list ?? "").filter(({ id, window }) => window && !NOT_FOR_CODING.test(id));
  const names = new Set([
    ...(list === "openai" ? catalog : own).map(({ slug }) => slug),
    // Bedrock's other models are not served over the Responses API.
    ...listed.map(({ id }) => id).filter((id) => list !== "amazon-bedrock" || id.startsWith("openai.")),
    ...served.map(({ id }) => id),
  ]);
  // A picker starts on the first, and a price list starts with its oldest model.
  const usual = BUILT_IN_PROVIDERS.find(({ id }) => id === provider.id)?.model;
  const summaries = [...names]
    .sort((a, b) => Number(b === usual) - Number(a === usual))
    .map((name) => summarise(provider, name, served, catalog));

  const isHidden = ({ model }: ModelSummary): boolean =>
    catalog.find(({ slug }) => slug === model)?.isHidden ?? false;
  const models = summaries.filter((summary) => !isHidden(summary));

  const others = (search?.servers ?? []).filter((server) => server.provider.id !== provider.id);
  const running = await Promise.all(
    others.map(async (server) => {
      const found = await probe(server, env);
      return found.map(({ id }) => summarise(server.provider, id, found, catalog));
    }),
  );
  return { models: [...models, ...running.flat()], hidden: summaries.filter(isHidden), warnings };
}

function summarise(
  provider: ProviderConfig,
  model: string,
  onServer: readonly ServedModel[],
  catalog: readonly CatalogEntry[],
): ModelSummary {
  const served = onServer.find(({ id }) => id === model);
  const entry = findEntry(catalog, model);
  const family = isOwnServer(provider) ? undefined : findFamily(model);
  const listed = findListed(priceListOf(provider) ?? "", model);
  const prices = listed && pricesOf(listed, 0, { at: new Date(), serviceTier: undefined });
  return {
    provider: provider.id,
    model,
    contextWindow: entry?.contextWindow ?? listed?.window ?? served?.contextWindow ?? null,
    maxOutputTokens: family?.maxOutputTokens ?? null,
    acceptsImages: entry?.acceptsImages ?? served?.acceptsImages ?? family?.acceptsImages ?? null,
    ...(entry?.audioFormats && provider.wireApi !== "anthropic" && { acceptsAudio: true }),
    prices: isFree(provider, model) ? FREE : (prices ?? null),
    isServed: served !== undefined,
  };
}
