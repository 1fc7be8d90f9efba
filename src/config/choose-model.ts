// Chooses the model provider, and the model that goes with it.
import { TiroError } from "../base/errors.ts";
import { findKey, type Provider } from "./api-key.ts";
import { ossAddress } from "./built-in-providers.ts";
import type { ConfigOptions, Homes, LocalServer, ModelConfig } from "./config.ts";
import { describeSetting, originOf } from "./layer.ts";
import { brokenLimit, enforce, placeOf, providerLimits } from "./limits.ts";
import { whyNoSessions } from "./provider-rules.ts";
import { addressOf, knownProviders, providerConfig } from "./providers.ts";
import type { Sources } from "./sources.ts";

type ModelChoice = Pick<ModelConfig, "slug" | "provider" | "picked" | "search">;

interface Context extends Sources {
  readonly homes: Homes;
  readonly providers: ReadonlyMap<string, Provider>;
}

const OSS_SERVERS = ["ollama", "lmstudio"];
const LOOPBACK_HOST = /^(localhost|127(\.\d+){3}|\[::1\])$/;
/** The embedded model is reached through no address. */
const EMBEDDED: Provider = {
  id: "local",
  settings: { base_url: "http://local.invalid" },
  builtIn: undefined,
};

export function chooseModel(sources: Sources, homes: Homes, options: ConfigOptions): ModelChoice {
  const { model } = sources.settings;
  const context = { ...sources, homes, providers: knownProviders(sources.settings) };
  const { oss, local, provider: asked, keptProvider } = options;
  if (asked !== undefined)
    return choiceOf(
      namedProvider(asked, () => "--provider", context),
      undefined,
      context,
    );
  if (local) return embeddedChoice(context);
  if (oss) return ossChoice(oss.provider, context);

  const choice = configuredChoice(context);
  const { id } = choice.provider;
  if (keptProvider === undefined || id === keptProvider || model?.startsWith(`${id}/`)) return choice;
  const kept = allowedProvider(keptProvider, () => "The thread", context);
  return choiceOf(kept, model, context);
}

function configuredChoice(context: Context): ModelChoice {
  const { settings, layers, homes, env } = context;
  const isConfigured =
    settings.model_provider !== undefined ||
    Boolean(settings.openai_base_url || settings.model_providers?.openai);
  const implied = isConfigured ? undefined : choiceByPrefix(context);
  if (implied) return implied;

  const place = placeOf(layers, "model_provider");
  const provider = allowedProvider(settings.model_provider ?? "openai", place, context);
  const choice = choiceOf(provider, settings.model, context);
  const isOpen = !isConfigured && settings.model === undefined && choice.provider.auth.type === "missing";
  return isOpen && !findKey(provider, homes, env) ? pick(choice, context) : choice;
}

function choiceOf(provider: Provider, named: string | undefined, context: Context): ModelChoice {
  const config = providerConfig(provider, context, context.homes);
  const slug = named ?? provider.builtIn?.model;
  if (slug !== undefined || !provider.builtIn?.isLocal) return { slug, provider: config };
  return { slug, provider: config, search: { servers: [{ provider: config }], isRequired: true } };
}

function allowedProvider(wanted: string, place: (() => string) | undefined, context: Context): Provider {
  const id = enforce({ value: wanted, place }, providerLimits(context.requirements), context.warn);
  return namedProvider(id, place, context);
}

function namedProvider(id: string, place: (() => string) | undefined, context: Context): Provider {
  const { providers, layers } = context;
  const provider = providers.get(id);
  if (provider) return provider;
  const source = place?.() ?? describeSetting(layers, ["model_provider"]);
  const known = [...providers.keys()].join(", ");
  throw new TiroError(
    `${source} names the unknown provider ${JSON.stringify(id)}. Use one of ${known}, or add it to [model_providers].`,
  );
}

/** `PROVIDER/MODEL`. A project may name a model, but never where its code is sent. */
function choiceByPrefix(context: Context): ModelChoice | undefined {
  const { settings, layers, providers } = context;
  const [, prefix = "", name] = /^([^/]+)\/(.+)$/.exec(settings.model ?? "") ?? [];
  if (!providers.has(prefix) || originOf(layers, ["model"])?.kind === "project") return undefined;
  const provider = allowedProvider(prefix, placeOf(layers, "model"), context);
  return choiceOf(provider, provider.id === prefix ? name : settings.model, context);
}

/** With nothing configured: the first provider that has a key, or else a server on this machine. */
function pick(fallback: ModelChoice, context: Context): ModelChoice {
  const { homes, env } = context;
  const usable = usableProviders(context);
  const keyed = usable.find((provider) => !provider.builtIn?.isLocal && findKey(provider, homes, env));
  if (keyed) return { ...choiceOf(keyed, undefined, context), picked: "there is a key for it" };

  const servers = usable
    .filter(({ builtIn }) => builtIn?.isLocal)
    .map((provider) => localServer(provider, context))
    .filter(({ provider }) => LOOPBACK_HOST.test(new URL(provider.baseUrl).hostname));
  return { ...fallback, search: { servers, isRequired: false } };
}

function usableProviders({ providers, requirements, env }: Context): Provider[] {
  const limits = providerLimits(requirements);
  return [...providers.values()].filter(
    (provider) => provider.builtIn && !brokenLimit(provider.id, limits) && addressOf(provider, env),
  );
}

function localServer(provider: Provider, context: Context): LocalServer {
  return { provider: providerConfig(provider, context, context.homes), usualModel: provider.builtIn?.model };
}

function ossChoice(flag: string | undefined, context: Context): ModelChoice {
  const { settings, layers, env } = context;
  const configured = OSS_SERVERS.find((id) => id === settings.model_provider);
  const named = flag ?? settings.oss_provider ?? configured;
  const fromConfig = flag === undefined ? placeOf(layers, "oss_provider") : undefined;
  const provider = allowedProvider(named ?? "ollama", fromConfig ?? (() => "--oss"), context);

  // A model that was chosen for this run stays, but the everyday one would not be on that server.
  const kind = originOf(layers, ["model"])?.kind;
  const isEveryday = kind === "system" || kind === "user" || kind === "project";
  const hasSwitched = provider.id !== settings.model_provider && OSS_SERVERS.includes(provider.id);
  const slug = isEveryday && hasSwitched ? undefined : settings.model;
  const choice = choiceOf(provider, slug, context);
  if (named !== undefined || !hasSwitched || ossAddress(env) !== undefined) return choice;

  const servers = usableProviders(context)
    .filter(({ id }) => OSS_SERVERS.includes(id))
    .map((server) => localServer(server, context));
  return { ...choice, slug, search: { servers, isRequired: true } };
}

/** Falling back would send away what the user meant to keep on this machine. */
function embeddedChoice(context: Context): ModelChoice {
  const barred = whyNoSessions(context);
  if (barred) throw new TiroError(barred);
  const broken = brokenLimit(EMBEDDED.id, providerLimits(context.requirements));
  if (broken) {
    throw new TiroError(
      `${broken.source} rules out --local. Ask whoever manages this machine to allow "local".`,
    );
  }
  return { slug: undefined, provider: providerConfig(EMBEDDED, context, context.homes) };
}
