import type { ModelConfig, ProcessEnv, ProviderConfig } from "../config/config.ts";
import { BUNDLED_MODELS, DEFAULT_SLUG } from "./catalog/bundled.ts";
import { type CatalogEntry, findEntry, type ModelTraits, unknownModelTraits } from "./catalog/catalog.ts";
import { HttpClient } from "./http/client.ts";
import { HttpModel } from "./http-model.ts";
import type { Model, ModelInfo } from "./model.ts";
import type { Wire, WireSettings } from "./wire.ts";

const CAUTIOUS_WINDOW = 32_768;
const DEFAULT_TOOL_OUTPUT_TOKENS = 10_000;
/** One tool result may fill this much of the window. */
const TOOL_OUTPUT_SHARE = 1 / 8;

interface WireKind {
  readonly hasFreeformTools: boolean;
  load(): Promise<{ createWire(settings: WireSettings): Wire }>;
}

const WIRES: Readonly<Record<ProviderConfig["wireApi"], WireKind>> = {
  responses: { hasFreeformTools: true, load: () => import("./responses/wire.ts") },
  chat: { hasFreeformTools: false, load: () => import("./chat/wire.ts") },
  anthropic: { hasFreeformTools: false, load: () => import("./anthropic/wire.ts") },
};

/** Throws only for a catalog file that cannot be used. A fault in the provider's settings fails `stream`. */
export async function openModel(
  config: ModelConfig,
  env: ProcessEnv,
): Promise<{ model: Model; warnings: string[] }> {
  const { provider } = config;
  const ownModels = await readOwnModels(config.catalogFile);
  const slug = config.slug ?? ownModels[0]?.slug ?? DEFAULT_SLUG;
  const entry = findEntry([...ownModels, ...BUNDLED_MODELS], slug);
  const client = new HttpClient(provider, env);
  const knownWindow =
    config.contextWindow ?? entry?.contextWindow ?? (await askServer(provider, client, slug));
  const contextWindow = knownWindow ?? CAUTIOUS_WINDOW;

  const settings = {
    ...wireSettings(slug, entry ?? unknownModelTraits(provider.baseUrl), config),
    provider,
    contextWindow,
  };
  const toolOutputTokens = entry?.toolOutputTokenLimit ?? DEFAULT_TOOL_OUTPUT_TOKENS;
  const info: ModelInfo = {
    slug,
    contextWindow,
    toolOutputTokenLimit:
      config.toolOutputTokenLimit ?? Math.min(toolOutputTokens, Math.ceil(contextWindow * TOOL_OUTPUT_SHARE)),
    freeformTools: settings.freeformTools,
    codeMode: Boolean(entry?.needsCodeMode || config.codeMode),
    knowsApplyPatch: entry?.freeformTools ?? false,
    acceptsImages: settings.acceptsImages,
    reasoningEffort: settings.reasoningEffort,
    instructions: entry?.instructions,
  };
  const { createWire } = await WIRES[provider.wireApi].load();
  const model = new HttpModel(info, provider, createWire(settings), client);

  const warnings: string[] = [];
  if (knownWindow === undefined && provider.auth.type !== "missing") {
    warnings.push(
      `The context window of "${slug}" is unknown, so Tiro assumes ${CAUTIOUS_WINDOW} tokens. ` +
        "Set model_context_window to its real size.",
    );
  }
  return { model, warnings };
}

async function readOwnModels(file: string | undefined): Promise<CatalogEntry[]> {
  if (file === undefined) return [];
  const { readCatalogFile } = await import("./catalog/file.ts");
  return readCatalogFile(file);
}

async function askServer(
  provider: ProviderConfig,
  client: HttpClient,
  slug: string,
): Promise<number | undefined> {
  if (provider.auth.type === "missing") return undefined;
  const { servedWindow } = await import("./catalog/served-window.ts");
  return servedWindow(client, slug);
}

function wireSettings(
  slug: string,
  traits: ModelTraits,
  config: ModelConfig,
): Omit<WireSettings, "provider" | "contextWindow"> {
  const summary = config.reasoningSummary ?? traits.reasoningSummary;
  return {
    ...traits,
    slug,
    freeformTools: traits.freeformTools && WIRES[config.provider.wireApi].hasFreeformTools,
    reasoningEffort: config.reasoningEffort ?? traits.reasoningEffort,
    reasoningSummary: summary === "none" ? undefined : summary,
    verbosity: traits.takesVerbosity ? (config.verbosity ?? traits.verbosity) : undefined,
    serviceTier: config.serviceTier === "fast" ? "priority" : config.serviceTier,
  };
}
