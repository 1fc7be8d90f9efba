// Finds the bearer token that a provider asks for.
import { join } from "node:path";
import * as v from "valibot";
import { describeError } from "../base/errors.ts";
import type { Homes, ProcessEnv, ProviderConfig } from "./config.ts";
import type { ProviderSettings } from "./settings.ts";
import { readUserFile } from "./toml.ts";

type Auth = ProviderConfig["auth"];

export const AUTH_FILE = "auth.json";
export const OPENAI_KEY_VARIABLES = ["CODEX_API_KEY", "OPENAI_API_KEY"];

const authFileSchema = v.lazy(() =>
  v.object({ OPENAI_API_KEY: v.nullish(v.string()), tokens: v.optional(v.unknown()) }),
);

/** A missing key is no error yet: some commands never call the model. */
export function findAuth(id: string, provider: ProviderSettings, homes: Homes, env: ProcessEnv): Auth {
  const { env_key: variable, experimental_bearer_token: token } = provider;
  const own = (variable && bearer(env[variable], variable)) || bearer(token, "experimental_bearer_token");
  if (own) return own;

  if (variable) {
    const advice = provider.env_key_instructions ?? "Set it to your API key.";
    return missing(
      `The provider "${id}" takes its key from ${variable}, which is empty or not set. ${advice}`,
    );
  }
  if (provider.auth) {
    return missing(
      `The provider "${id}" gets its key from a command, which Tiro does not run. Give it an env_key.`,
    );
  }
  return provider.requires_openai_auth ? findOpenAiKey(homes, env) : { type: "none" };
}

function findOpenAiKey(homes: Homes, env: ProcessEnv): Auth {
  const fromEnvironment = OPENAI_KEY_VARIABLES.map((name) => bearer(env[name], name)).find(Boolean);
  if (fromEnvironment) return fromEnvironment;

  const advice = `Set OPENAI_API_KEY, or choose another model_provider in ${join(homes.tiro, "config.toml")}.`;
  let usesChatGpt = false;
  for (const file of [join(homes.tiro, AUTH_FILE), join(homes.codex, AUTH_FILE)]) {
    const stored = readAuthFile(file);
    if (typeof stored === "string") return missing(`${stored} ${advice}`);
    const auth = bearer(stored.OPENAI_API_KEY, file);
    if (auth) return auth;
    usesChatGpt ||= Boolean(stored.tokens);
  }
  const cause = usesChatGpt
    ? "Codex is signed in through ChatGPT, but Tiro needs an API key or another provider."
    : "There is no API key for OpenAI.";
  return missing(`${cause} ${advice}`);
}

/** The file's content, or a sentence that says why it cannot be used. */
function readAuthFile(file: string): v.InferOutput<typeof authFileSchema> | string {
  let text: string;
  try {
    text = readUserFile(file) ?? "{}";
  } catch (error) {
    return describeError(error);
  }
  // The parser's own message would quote the file.
  const result = v.safeParse(v.pipe(v.string(), v.parseJson(), authFileSchema), text);
  return result.success ? result.output : `${file} is damaged, so no API key can be read from it.`;
}

/** A key that was pasted or read from a file often ends in a line break. */
function bearer(written: string | null | undefined, source: string): Auth | undefined {
  const token = written?.trim();
  if (!token) return undefined;
  if (/^[\x20-\x7e]+$/.test(token)) return { type: "bearer", token };
  return missing(`The key in ${source} has a line break or a character that no key has. Copy it again.`);
}

function missing(message: string): Auth {
  return { type: "missing", message };
}
