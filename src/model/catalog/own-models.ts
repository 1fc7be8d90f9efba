// The catalogs that lie over the built-in one: the user's file, and then the provider's.
import { describeError } from "../../base/errors.ts";
import { CODEX_VERSION } from "../../base/version.ts";
import type { ModelConfig, ProcessEnv, ProviderConfig } from "../../config/config.ts";
import type { CatalogEntry } from "./catalog.ts";
import { CatalogCache } from "./catalog-cache.ts";
import { catalogEntries, readCatalogFile } from "./file.ts";
import { askServer } from "./served-models.ts";

const PATIENCE_MS = 5000;

export interface OwnModels {
  readonly models: readonly CatalogEntry[];
  readonly warnings: readonly string[];
}

/** A file that cannot be used throws. A provider's catalog only draws a warning, since its models may still answer. */
export async function readOwnModels(
  { catalogFile, provider }: ModelConfig,
  env: ProcessEnv,
): Promise<OwnModels> {
  const ofFile = catalogFile === undefined ? [] : readCatalogFile(catalogFile);
  if (provider.catalogUrl === undefined || provider.auth.type === "missing")
    return { models: ofFile, warnings: [] };
  const served = await servedCatalog(new URL(provider.catalogUrl), provider, env);
  return { ...served, models: [...ofFile, ...served.models] };
}

async function servedCatalog(url: URL, provider: ProviderConfig, env: ProcessEnv): Promise<OwnModels> {
  const cache = new CatalogCache(provider, env);
  const cached = cache.read();
  const former = cached && entriesIfSound(cached.catalog);
  if (former && cached.isFresh) return { models: former, warnings: [] };
  try {
    const catalog = await fetchCatalog(url, provider, env);
    const models = catalogEntries(catalog);
    cache.save(catalog);
    return { models, warnings: [] };
  } catch (error) {
    const fate = former ? "cannot be fetched, so its last copy serves" : "is left out";
    const warning = `The catalog at the model_catalog_url of "${provider.id}" ${fate}. ${describeError(error)}`;
    return { models: former ?? [], warnings: [warning] };
  }
}

function entriesIfSound(catalog: unknown): CatalogEntry[] | undefined {
  try {
    return catalogEntries(catalog);
  } catch {
    return undefined;
  }
}

/** It is asked for as any endpoint of the provider is, with the same key and headers. */
function fetchCatalog(url: URL, provider: ProviderConfig, env: ProcessEnv): Promise<unknown> {
  const root = new URL(url);
  root.pathname = "/";
  const queryParams = { ...provider.queryParams, client_version: CODEX_VERSION };
  const server = { provider: { ...provider, baseUrl: root.href, queryParams }, env };
  return askServer(server, { path: url.pathname.slice(1), patienceMs: PATIENCE_MS });
}
