// Finds the key that a provider asks for.
import { join } from "node:path";
import { describeError } from "../base/errors.ts";
import { readStoredKeys } from "./auth-file.ts";
import type { BuiltInProvider } from "./built-in-providers.ts";
import type { Homes, ProcessEnv, ProviderConfig } from "./config.ts";
import type { ProviderSettings } from "./settings.ts";

type Auth = ProviderConfig["auth"];

export const OPENAI_KEY_VARIABLES = ["CODEX_API_KEY", "OPENAI_API_KEY"];

export interface Provider {
  readonly id: string;
  /** The built-in settings, with the user's table laid over them. */
  readonly settings: ProviderSettings;
  readonly builtIn: BuiltInProvider | undefined;
}

/** A missing key is no error yet: some commands never call the model. */
export function findAuth(provider: Provider, homes: Homes, env: ProcessEnv): Auth {
  return findKey(provider, homes, env) ?? withoutKey(provider, homes);
}

/** Undefined when the user has given none. One that cannot be used comes back as `missing`. */
export function findKey(provider: Provider, homes: Homes, env: ProcessEnv): Auth | undefined {
  const { id, settings } = provider;
  const fromVariables = (names: readonly string[]) =>
    names.map((name) => bearer(env[name], name)).find(Boolean);
  const own =
    fromVariables(settings.env_key ? [settings.env_key] : []) ??
    bearer(settings.experimental_bearer_token, "experimental_bearer_token");
  if (own) return own;
  if (settings.env_key) return storedKey(id, homes.tiro);
  if (!settings.requires_openai_auth) {
    return fromVariables(provider.builtIn?.keyVariables ?? []) ?? storedKey(id, homes.tiro);
  }
  return (
    (id === "openai" ? undefined : storedKey(id, homes.tiro)) ??
    fromVariables(OPENAI_KEY_VARIABLES) ??
    storedKey("openai", homes.tiro) ??
    storedKey("openai", homes.codex)
  );
}

function withoutKey({ id, settings, builtIn }: Provider, homes: Homes): Auth {
  if (settings.requires_openai_auth && !settings.env_key) return withoutOpenAiKey(homes);
  const variable = settings.env_key ?? (builtIn?.isLocal ? undefined : builtIn?.keyVariables?.[0]);
  if (variable === undefined) return { type: "none" };
  const advice =
    settings.env_key_instructions ??
    `Set it to your API key, or run: tiro login --provider ${id} --with-api-key`;
  return missing(`The provider "${id}" takes its key from ${variable}, which is empty or not set. ${advice}`);
}

function withoutOpenAiKey(homes: Homes): Auth {
  const usesChatGpt = [homes.tiro, homes.codex].some((home) => readStoredKeys(home).usesChatGpt);
  const lines = [
    usesChatGpt
      ? "Codex is signed in through ChatGPT, but Tiro needs an API key or another provider."
      : "There is no API key for OpenAI.",
    "- Set OPENAI_API_KEY, or run: tiro login --with-api-key",
    `- Use another provider with -m PROVIDER/MODEL, or set model_provider in ${join(homes.tiro, "config.toml")}.`,
    "- Start Ollama or LM Studio, and pass --oss.",
    "- Pass --local to download an open model and run it on this machine, with no key.",
  ];
  return missing(lines.join("\n"));
}

function storedKey(id: string, home: string): Auth | undefined {
  try {
    const { file, keys } = readStoredKeys(home);
    return bearer(keys.get(id), file);
  } catch (error) {
    return missing(describeError(error));
  }
}

/** A key that was pasted or read from a file often ends in a line break. */
export function bearer(written: string | undefined, source: string): Auth | undefined {
  const token = written?.trim();
  if (!token) return undefined;
  if (/^[\x20-\x7e]+$/.test(token)) return { type: "bearer", token };
  return missing(`The key in ${source} has a line break or a character that no key has. Copy it again.`);
}

function missing(message: string): Auth {
  return { type: "missing", message };
}
