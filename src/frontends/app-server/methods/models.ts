// Models and their providers.
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import { valueAt } from "../../../config/toml.ts";
import { BUNDLED_MODELS, DEFAULT_SLUG } from "../../../model/catalog/bundled.ts";
import type { ModelSummary } from "../../../protocol/requests.ts";
import type { Setup } from "../../../protocol/setup.ts";
import { type Methods, maybeFlag, maybeText, method, Paged } from "./method.ts";
import { pageOf } from "./paging.ts";

const EFFORTS = [
  { reasoningEffort: "low", description: "Thinks briefly" },
  { reasoningEffort: "medium", description: "Thinks as much as most tasks need" },
  { reasoningEffort: "high", description: "Thinks at length" },
];

const Gateway = v.object({
  type: v.literal("customGateway"),
  providerId: v.string(),
  name: maybeText,
  baseUrl: maybeText,
  envKey: maybeText,
});

export const MODEL_METHODS: Methods = {
  "model/list": method(
    v.object({ modelProvider: maybeText, includeHidden: maybeFlag, ...Paged.entries }),
    async (params, { engine, config }) => {
      const setup = await engine.request("readSetup", { config });
      const provider = params.modelProvider ?? setup.provider;
      const listing = await engine.request("listModels", { config: { ...config, provider } });
      const listed = listing.models.filter((model) => model.provider === provider);
      const hidden = listing.hidden ?? [];
      const chosen = provider === setup.provider ? setup.model : null;
      const usual = chosen ?? (listed.find(({ model }) => model === DEFAULT_SLUG) ?? listed[0])?.model;
      const offered = params.includeHidden ? [...listed, ...hidden] : listed;
      const names = [...new Set([usual ?? [], offered.map(({ model }) => model)].flat())];

      const { data, nextCursor } = pageOf(names, (name) => name, params);
      const describe = (name: string): object => {
        const summary = [...listed, ...hidden].find(({ model }) => model === name);
        const isHidden = name !== usual && hidden.some(({ model }) => model === name);
        return { ...codexModel(name, summary), hidden: isHidden, isDefault: name === usual };
      };
      return { data: data.map(describe), nextCursor };
    },
  ),

  "modelProvider/list": async (_params, { engine, config }) => {
    const setup = await engine.request("readSetup", { config });
    const usable = setup.providers.filter(({ id, isReady }) => isReady || id === setup.provider);
    const data = usable.map(({ id }) => codexProvider(id, setup));
    return { data, defaultProviderId: setup.provider, canChangeDefault: true };
  },

  "modelProvider/default/set": method(
    v.object({ providerId: v.string() }),
    async ({ providerId }, { engine, config }) => {
      const { providers } = await engine.request("readSetup", { config });
      if (!providers.some(({ id }) => id === providerId))
        throw new TiroError(`There is no provider "${providerId}". Add it to [model_providers] first.`);
      await engine.request("writeSettings", { edits: [{ path: ["model_provider"], value: providerId }] });
      return {};
    },
  ),

  "modelProvider/config/write": method(v.object({ settings: Gateway }), async ({ settings }, call) => {
    const { providerId, name, baseUrl: base_url, envKey: env_key } = settings;
    const given = Object.entries({ name, base_url, env_key }).filter(([, value]) => value !== undefined);
    const edits = given.map(([key, value]) => ({ path: ["model_providers", providerId, key], value }));
    await call.engine.request("writeSettings", { edits });
    return {
      provider: codexProvider(providerId, await call.engine.request("readSetup", { config: call.config })),
    };
  }),

  "modelProvider/capabilities/read": (_params, { engine, config }) => {
    const { provider, embedded } = engine.readConfig(config).model;
    const wire = embedded ? undefined : provider.wireApi;
    return {
      imageGeneration: wire === "responses" || wire === "chat",
      webSearch: wire === "responses" || wire === "anthropic",
    };
  },

  "collaborationMode/list": () => ({
    data: [
      { name: "Plan", mode: "plan", model: null, reasoning_effort: null },
      { name: "Default", mode: "default", model: null, reasoning_effort: null },
    ],
  }),
};

function codexModel(name: string, summary: ModelSummary | undefined): object {
  const effort = BUNDLED_MODELS.find(({ slug }) => slug === name)?.reasoningEffort;
  return {
    id: name,
    model: name,
    displayName: name,
    description: summary?.contextWindow ? `${summary.contextWindow} tokens of context` : "",
    supportedReasoningEfforts: EFFORTS,
    defaultReasoningEffort: effort ?? "medium",
    inputModalities: [
      "text",
      ...(summary?.acceptsImages === false ? [] : ["image"]),
      ...(summary?.acceptsAudio ? ["audio"] : []),
    ],
    supportsPersonality: false,
    upgrade: null,
    additionalSpeedTiers: [],
    serviceTiers: [],
  };
}

function codexProvider(id: string, { settings }: Setup): object {
  const own = (key: string): unknown => valueAt(settings, ["model_providers", id, key]);
  const auth = { mode: "externallyConfigured", envKey: own("env_key") ?? null };
  return {
    id,
    name: own("name") ?? id,
    canEdit: own("base_url") !== undefined,
    baseUrl: own("base_url") ?? null,
    settings: id === "openai" ? { type: "openai" } : { type: "customGateway", auth },
  };
}
