// Chooses the model provider, and the model that goes with it.
import { TiroError } from "../base/errors.ts";
import { findAuth } from "./api-key.ts";
import type { ConfigOptions, Homes, ModelConfig, ProcessEnv, ProviderConfig } from "./config.ts";
import { describeSetting, type Layer, originOf } from "./layer.ts";
import { enforce, placeOf, providerLimits } from "./limits.ts";
import { isHeaderValue, isHttpUrl, type ProviderSettings, type Settings } from "./settings.ts";
import type { Sources } from "./sources.ts";

const OPENAI_URL = "https://api.openai.com/v1";
const MAX_RETRIES = 100;
/** A longer timer would fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

/** The servers that `--oss` knows, and the model that it asks each of them for. */
const LOCAL_SERVERS = [
  { id: "ollama", port: "11434", slug: "gpt-oss:20b" },
  { id: "lmstudio", port: "1234", slug: "openai/gpt-oss-20b" },
];

export function chooseModel(
  { settings, layers, requirements, warn }: Sources,
  homes: Homes,
  { env, oss }: ConfigOptions,
): Pick<ModelConfig, "slug" | "provider"> {
  const configuredId = settings.model_provider ?? "openai";
  const wanted = oss ? (oss.provider ?? settings.oss_provider ?? "ollama") : configuredId;
  const id = enforce(
    { value: wanted, place: oss ? () => "--oss" : placeOf(layers, "model_provider") },
    providerLimits(requirements),
    warn,
  );

  const providers = knownProviders(settings, env);
  const provider = providers.get(id);
  if (provider === undefined) {
    const path = [oss ? "oss_provider" : "model_provider"];
    const place = oss?.provider ? "--local-provider" : describeSetting(layers, path);
    const known = [...providers.keys()].join(", ");
    throw new TiroError(
      `${place} names the unknown provider ${JSON.stringify(id)}. Use one of ${known}, or add it to [model_providers].`,
    );
  }

  const baseUrl = provider.base_url ?? impliedBaseUrl(id, provider, layers);
  const slug = !oss || id === configuredId ? settings.model : slugAfterSwitch(id, settings, layers);
  return {
    slug: slug ?? LOCAL_SERVERS.find((server) => server.id === id)?.slug,
    provider: providerConfig(id, baseUrl, provider, homes, env),
  };
}

/** `--oss` has switched provider: a model chosen for this run stays, but the everyday one would not be there. */
function slugAfterSwitch(id: string, settings: Settings, layers: readonly Layer[]): string | undefined {
  const kind = originOf(layers, ["model"])?.kind;
  const isEveryday = kind === "system" || kind === "user" || kind === "project";
  return isEveryday && LOCAL_SERVERS.some((server) => server.id === id) ? undefined : settings.model;
}

/** A `[model_providers]` table with a built-in provider's name adjusts that provider. */
function knownProviders(settings: Settings, env: ProcessEnv): Map<string, ProviderSettings> {
  const providers = new Map<string, ProviderSettings>();
  providers.set("openai", {
    base_url: settings.openai_base_url || OPENAI_URL,
    requires_openai_auth: true,
    env_http_headers: { "OpenAI-Organization": "OPENAI_ORGANIZATION", "OpenAI-Project": "OPENAI_PROJECT" },
  });
  for (const { id, port } of LOCAL_SERVERS) {
    const loopbackUrl = `http://127.0.0.1:${env.CODEX_OSS_PORT || port}/v1`;
    providers.set(id, { base_url: env.CODEX_OSS_BASE_URL || loopbackUrl, wire_api: "chat" });
  }
  for (const [id, provider] of Object.entries(settings.model_providers ?? {})) {
    providers.set(id, { ...providers.get(id), ...provider });
  }
  return providers;
}

/** OpenAI's address goes without saying only for OpenAI's key; it must not get another provider's. */
function impliedBaseUrl(id: string, provider: ProviderSettings, layers: readonly Layer[]): string {
  if (provider.requires_openai_auth || provider.env_key === "OPENAI_API_KEY") return OPENAI_URL;
  const path = ["model_providers", id];
  throw new TiroError(`${describeSetting(layers, path)} needs a base_url: the address of its API.`);
}

function providerConfig(
  id: string,
  baseUrl: string,
  provider: ProviderSettings,
  homes: Homes,
  env: ProcessEnv,
): ProviderConfig {
  if (!isHttpUrl(baseUrl)) {
    throw new TiroError(
      "CODEX_OSS_BASE_URL or CODEX_OSS_PORT does not give a valid http URL. Correct or unset it.",
    );
  }
  return {
    id,
    baseUrl: baseUrl.replace(/\/+$/, ""),
    wireApi: provider.wire_api ?? "responses",
    auth: findAuth(id, provider, homes, env),
    headers: { ...provider.http_headers, ...headersFromEnvironment(provider, env) },
    queryParams: provider.query_params ?? {},
    requestMaxRetries: Math.min(provider.request_max_retries ?? 4, MAX_RETRIES),
    streamMaxRetries: Math.min(provider.stream_max_retries ?? 5, MAX_RETRIES),
    streamIdleTimeoutMs: Math.min(provider.stream_idle_timeout_ms ?? 300_000, MAX_TIMER_MS),
  };
}

function headersFromEnvironment(provider: ProviderSettings, env: ProcessEnv): Record<string, string> {
  const headers: Record<string, string> = {};
  for (const [header, variable] of Object.entries(provider.env_http_headers ?? {})) {
    const value = env[variable]?.trim();
    if (!value) continue;
    if (!isHeaderValue(value)) {
      throw new TiroError(
        `${variable} cannot be sent as the ${header} header. Make it one line of plain text.`,
      );
    }
    headers[header] = value;
  }
  return headers;
}
