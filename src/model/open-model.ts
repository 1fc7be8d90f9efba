import type { ModelConfig, ProcessEnv, ProviderConfig } from "../config/config.ts";
import { AccountedModel } from "./catalog/accounted-model.ts";
import { isOwnServer, sellerAt } from "./catalog/billing.ts";
import { BUNDLED_MODELS, DEFAULT_SLUG } from "./catalog/bundled.ts";
import {
  type CatalogEntry,
  defaultEntry,
  findEntry,
  type ModelTraits,
  PLAIN_TRAITS,
} from "./catalog/catalog.ts";
import { findFamily, isOpenAiModel } from "./catalog/families.ts";
import type { Learned } from "./catalog/learn-model.ts";
import type { OwnModels } from "./catalog/own-models.ts";
import type { Server } from "./catalog/served-models.ts";
import { tierOnWire, withinEntry } from "./catalog/within-entry.ts";
import { HttpClient } from "./http/client.ts";
import { HttpModel } from "./http-model.ts";
import { INLINE_AUDIO_FORMATS } from "./media.ts";
import type { Model, ModelInfo } from "./model.ts";
import { WithoutRefusedMedia } from "./refused-media.ts";
import { WithoutRepeatedCalls } from "./repeated-calls.ts";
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

interface OpenedModel {
  readonly model: Model;
  readonly warnings: readonly string[];
}

/**
 * Throws only for a catalog file or an embedded model that cannot be used. A fault in the provider's settings
 * fails `stream`.
 */
export async function openModel(config: ModelConfig, env: ProcessEnv): Promise<OpenedModel> {
  const { model, warnings } = await (config.embedded ? openEmbedded : openServedModel)(config, env);
  const picked = `Using ${model.info.slug} on ${config.provider.id}, because ${config.picked}. To choose, pass -m PROVIDER/MODEL.`;
  return {
    model: new AccountedModel(model, config),
    warnings: config.picked === undefined ? warnings : [picked, ...warnings],
  };
}

async function openEmbedded(config: ModelConfig, env: ProcessEnv): Promise<OpenedModel> {
  const { openEmbeddedModel } = await import("./embedded/open.ts");
  return openEmbeddedModel(config, env);
}

async function openServedModel(wanted: ModelConfig, env: ProcessEnv): Promise<OpenedModel> {
  const { provider } = wanted;
  const own = await ownModels(wanted, env);
  const slug = wanted.slug ?? defaultEntry(own.models)?.slug ?? DEFAULT_SLUG;
  const entry = findEntry([...own.models, ...BUNDLED_MODELS], slug);
  const catalog = entry && !own.models.includes(entry) ? [...own.models, ...BUNDLED_MODELS] : own.models;
  const { config, warnings: overruled } = withinEntry(wanted, entry);
  const givenWindow = config.contextWindow ?? entry?.contextWindow;
  const server = { provider, env, client: new HttpClient(provider, env) };
  const learned = await learn(server, slug, givenWindow);
  const windows = [givenWindow, learned.contextWindow].filter((window) => window !== undefined);
  const knownWindow = windows.length > 0 ? Math.min(...windows) : undefined;
  const contextWindow = knownWindow ?? CAUTIOUS_WINDOW;

  const traits = entry ?? unknownModelTraits(provider, slug, learned);
  const settings = { ...wireSettings(slug, traits, config), provider, contextWindow };
  const info = { ...modelInfo(settings, entry, config), catalog, isWindowGuessed: knownWindow === undefined };
  const connected = new WithoutRepeatedCalls(await connect(info, settings, server));
  const model = info.acceptsImages || info.audioFormats ? new WithoutRefusedMedia(connected) : connected;

  const warnings = [...own.warnings, ...overruled, ...(learned.warning ? [learned.warning] : [])];
  if (knownWindow === undefined && provider.auth.type !== "missing") {
    warnings.push(
      `The context window of "${slug}" is unknown, so Tiro assumes ${CAUTIOUS_WINDOW} tokens. ` +
        "Set model_context_window to its real size.",
    );
  }
  return { model, warnings };
}

async function connect(info: ModelInfo, settings: WireSettings, server: Required<Server>): Promise<Model> {
  const { provider, env, client } = server;
  const { createWire } = await WIRES[provider.wireApi].load();
  const overHttp = new HttpModel(info, provider, createWire(settings), client);
  if (!provider.websocket || provider.wireApi !== "responses") return overHttp;
  const { withWebSocket } = await import("./websocket/websocket-model.ts");
  return withWebSocket(overHttp, settings, env);
}

async function ownModels(config: ModelConfig, env: ProcessEnv): Promise<OwnModels> {
  if (config.catalogFile === undefined && config.provider.catalogUrl === undefined)
    return { models: [], warnings: [] };
  const { readOwnModels } = await import("./catalog/own-models.ts");
  return readOwnModels(config, env);
}

async function learn(server: Server, slug: string, givenWindow: number | undefined): Promise<Learned> {
  const { kind } = server.provider;
  // These two choose a window of their own, whatever the config says.
  const needsChecking = kind === "ollama" || kind === "lmstudio";
  if (givenWindow !== undefined && !needsChecking) return {};
  const { learnModel } = await import("./catalog/learn-model.ts");
  return learnModel(server, slug, givenWindow);
}

function unknownModelTraits(provider: ProviderConfig, slug: string, learned: Learned): ModelTraits {
  const family = isOwnServer(provider) ? undefined : findFamily(slug);
  const isNative = provider.kind === "azure" || ["openai", "azure"].includes(sellerAt(provider) ?? "");
  const traits = {
    ...PLAIN_TRAITS,
    acceptsImages: learned.acceptsImages ?? family?.acceptsImages ?? isNative,
    maxOutputTokens: family?.maxOutputTokens,
  };
  return isNative ? { ...traits, dialect: "full", reasoningForms: ["encrypted"] } : traits;
}

function modelInfo(settings: WireSettings, entry: CatalogEntry | undefined, config: ModelConfig): ModelInfo {
  const { slug, contextWindow } = settings;
  const toolOutputTokens = entry?.toolOutputTokenLimit ?? DEFAULT_TOOL_OUTPUT_TOKENS;
  return {
    slug,
    contextWindow,
    toolOutputTokenLimit:
      config.toolOutputTokenLimit ?? Math.min(toolOutputTokens, Math.ceil(contextWindow * TOOL_OUTPUT_SHARE)),
    freeformTools: settings.freeformTools,
    codeMode: Boolean(entry?.needsCodeMode || config.codeMode),
    knowsApplyPatch: entry?.freeformTools || isOpenAiModel(slug),
    acceptsImages: settings.acceptsImages,
    audioFormats: settings.audioFormats,
    nativeToolSearch: settings.nativeToolSearch,
    hostedSearch: hostedSearch(settings),
    reasoningEffort: settings.reasoningEffort,
    serviceTier: settings.provider.wireApi === "anthropic" ? undefined : settings.serviceTier,
    usablePercent: entry?.usablePercent,
    compactionTokenLimit: entry?.compactionTokenLimit,
    agentTools: entry?.agentTools,
    permissionTexts: entry?.permissionTexts,
    extraTools: entry?.extraTools,
    instructions: entry?.instructions,
    modeTexts: entry?.modeTexts,
    wantsGuides: entry?.wantsGuides,
  };
}

function hostedSearch({ provider, slug, dialect, responsesLite }: WireSettings): ModelInfo["hostedSearch"] {
  if (provider.wireApi === "anthropic") return findFamily(slug)?.maker === "anthropic" ? ["live"] : undefined;
  const isClassic = provider.wireApi === "responses" && dialect === "full" && !responsesLite;
  return isClassic ? ["cached", "indexed", "live"] : undefined;
}

function wireSettings(
  slug: string,
  traits: ModelTraits & Pick<CatalogEntry, "ultraEffort">,
  config: ModelConfig,
): Omit<WireSettings, "provider" | "contextWindow"> {
  const summary = config.reasoningSummary ?? traits.reasoningSummary;
  return {
    ...traits,
    slug,
    freeformTools: traits.freeformTools && WIRES[config.provider.wireApi].hasFreeformTools,
    audioFormats: audioOnWire(traits, config.provider),
    nativeToolSearch: traits.nativeToolSearch && config.provider.wireApi === "responses",
    reasoningEffort: effortToSend(config.reasoningEffort ?? traits.reasoningEffort, traits.ultraEffort),
    reasoningSummary: summary === "none" ? undefined : summary,
    verbosity: traits.takesVerbosity ? (config.verbosity ?? traits.verbosity) : undefined,
    serviceTier: tierOnWire(config.serviceTier),
  };
}

function audioOnWire(traits: ModelTraits, { wireApi }: ProviderConfig): ModelTraits["audioFormats"] {
  if (!traits.audioFormats || wireApi === "anthropic") return undefined;
  return wireApi === "responses" && traits.dialect === "full" ? traits.audioFormats : INLINE_AUDIO_FORMATS;
}

/** `ultra` and `persistent` name ways of working, and are no levels that a server knows. */
function effortToSend(chosen: string | undefined, ultraEffort = "medium"): string | undefined {
  if (chosen === "ultra") return ultraEffort;
  return chosen === "persistent" ? "disabled" : chosen;
}
