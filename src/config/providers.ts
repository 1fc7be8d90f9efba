// The providers that a config knows, and how each is reached.
import { dirname } from "node:path";
import { TiroError } from "../base/errors.ts";
import { findAuth, type Provider } from "./api-key.ts";
import { BUILT_IN_PROVIDERS, OPENAI_URL } from "./built-in-providers.ts";
import type { Homes, ProcessEnv, ProviderConfig, TokenCommand } from "./config.ts";
import { resolveUserPath, userFolder } from "./homes.ts";
import { describeSetting, originOf } from "./layer.ts";
import { residencyHeader, whyNoKey, whyNoSessions } from "./provider-rules.ts";
import { isHeaderValue, isHttpUrl, type ProviderSettings, type Settings } from "./settings.ts";
import type { Sources } from "./sources.ts";

const MAX_RETRIES = 100;
/** A longer timer would fire at once. */
export const MAX_TIMER_MS = 2 ** 31 - 1;
const BUILT_INTO_CODEX = ["openai", "amazon-bedrock", "ollama", "lmstudio"];

/** A `[model_providers]` table with a built-in provider's name adjusts that provider. */
export function knownProviders(settings: Settings): Map<string, Provider> {
  const providers = new Map<string, Provider>();
  for (const builtIn of BUILT_IN_PROVIDERS) {
    const moved = builtIn.id === "openai" && settings.openai_base_url;
    const own = { ...builtIn.settings, ...(moved && { base_url: moved }) };
    providers.set(builtIn.id, { id: builtIn.id, settings: own, builtIn });
  }
  for (const [id, table] of Object.entries(settings.model_providers ?? {})) {
    // A table that was written for Codex says everything itself, and must mean here what it means there.
    const isWhole =
      table.name !== undefined && table.base_url !== undefined && !BUILT_INTO_CODEX.includes(id);
    const below = isWhole ? undefined : providers.get(id);
    providers.set(id, { id, settings: { ...below?.settings, ...table }, builtIn: below?.builtIn });
  }
  return providers;
}

/** Undefined if it has no address that can be used. */
export function addressOf({ settings, builtIn }: Provider, env: ProcessEnv): string | undefined {
  // OpenAI's address goes without saying only for OpenAI's key; it must not get another provider's.
  const takesOpenAiKey = settings.requires_openai_auth || settings.env_key === "OPENAI_API_KEY";
  const implied = !builtIn && takesOpenAiKey ? OPENAI_URL : undefined;
  const address = settings.base_url ?? builtIn?.address(env, settings) ?? implied;
  return address !== undefined && isHttpUrl(address) ? address.replace(/\/+$/, "") : undefined;
}

export function providerConfig(provider: Provider, sources: Sources, homes: Homes): ProviderConfig {
  const { id, settings, builtIn } = provider;
  const { env } = sources;
  const baseUrl = addressOf(provider, env);
  if (baseUrl === undefined) throw noAddress(provider, sources);
  const connectTimeoutMs = Math.min(settings.websocket_connect_timeout_ms ?? 15_000, MAX_TIMER_MS);
  return {
    id,
    kind: builtIn?.id,
    baseUrl,
    catalogUrl: settings.model_catalog_url,
    wireApi: settings.wire_api ?? "responses",
    auth: authOf(provider, sources, homes),
    // What a command prints is a bearer token, even where a key has a header of its own.
    keyHeader: settings.auth ? undefined : builtIn?.keyHeader,
    websocket: settings.supports_websockets ? { connectTimeoutMs } : undefined,
    headers: headersOf(settings, sources),
    queryParams: settings.query_params ?? {},
    requestMaxRetries: Math.min(settings.request_max_retries ?? 4, MAX_RETRIES),
    streamMaxRetries: Math.min(settings.stream_max_retries ?? 5, MAX_RETRIES),
    streamIdleTimeoutMs: Math.min(settings.stream_idle_timeout_ms ?? 300_000, MAX_TIMER_MS),
  };
}

/** What is ruled out counts as a missing key, so that the commands which call no model still work. */
function authOf(provider: Provider, sources: Sources, homes: Homes): ProviderConfig["auth"] {
  const message = whyNoSessions(sources) ?? whyNoKey(provider, sources);
  if (message !== undefined) return { type: "missing", message };
  return provider.settings.auth ? tokenCommand(provider, sources) : findAuth(provider, homes, sources.env);
}

function noAddress({ id, builtIn }: Provider, { layers, env }: Sources): TiroError {
  const table = describeSetting(layers, ["model_providers", id]);
  const variables = builtIn?.addressVariables ?? [];
  const culprits = variables.filter((name) => env[name]).join(" or ");
  if (culprits) return new TiroError(`${culprits} does not give a valid http URL. Correct or unset it.`);
  const other = variables[0] ? ` Or set ${variables[0]}.` : "";
  return new TiroError(`${table} needs a base_url: the address of its API.${other}`);
}

/** The command runs outside the sandbox, so no path of it starts from the working folder. */
function tokenCommand({ id, settings }: Provider, { layers, env }: Sources): TokenCommand {
  const path = ["model_providers", id, "auth"];
  const { command, args = [], cwd = ".", timeout_ms, refresh_interval_ms } = settings.auth ?? {};
  if (command === undefined) {
    throw new TiroError(
      `${describeSetting(layers, path)} needs a command: the program that prints the token.`,
    );
  }
  if (settings.env_key !== undefined || settings.experimental_bearer_token !== undefined) {
    throw new TiroError(
      `${describeSetting(layers, path)} cannot be used with env_key or experimental_bearer_token. Keep one of them.`,
    );
  }
  const origin = originOf(layers, [...path, "cwd"]) ?? originOf(layers, [...path, "command"]);
  const folder = resolveUserPath(
    cwd,
    origin?.text === undefined ? userFolder(env) : dirname(origin.source),
    env,
  );
  return {
    type: "command",
    command: /[\\/]/.test(command) ? resolveUserPath(command, folder, env) : command,
    args,
    cwd: folder,
    timeoutMs: Math.min(timeout_ms ?? 5000, MAX_TIMER_MS),
    refreshIntervalMs: refresh_interval_ms ?? 300_000,
  };
}

/** A required header comes last, so that it holds however the user's of that name are spelt. */
function headersOf(provider: ProviderSettings, sources: Sources): Record<string, string> {
  const required = residencyHeader(sources);
  const own = Object.entries({ ...provider.http_headers, ...headersFromEnvironment(provider, sources.env) });
  return { ...Object.fromEntries(own.filter(([name]) => !Object.hasOwn(required, name))), ...required };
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
