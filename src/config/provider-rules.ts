// What requirements, and `forced_login_method`, say of the way to a provider.
import type { Provider } from "./api-key.ts";
import { describeKey, originOf } from "./layer.ts";
import type { Sources } from "./sources.ts";

const ASK_OWNER = "Ask whoever manages this machine.";

/** Why no model may be asked from this machine at all, if none may. */
export function whyNoSessions({ requirements }: Sources): string | undefined {
  const barring = requirements.find(({ layer }) => layer.table.allow_local === false);
  return (
    barring &&
    `${describeKey(barring.layer, ["allow_local"])} rules out threads on this machine. ${ASK_OWNER}`
  );
}

/** A login method is a way into an OpenAI account, so it says nothing of a provider that has a key of its own. */
export function whyNoKey({ id, settings: own }: Provider, sources: Sources): string | undefined {
  const usesAccount = id === "openai" || (own.requires_openai_auth && own.env_key === undefined);
  if (!usesAccount) return undefined;
  const cause = "rules out API keys for OpenAI, and Tiro has no other way to sign in.";
  const barring = sources.requirements.find(({ layer }) => {
    const methods = layer.table.allowed_login_methods;
    return methods !== undefined && ![methods].flat().includes("api");
  });
  if (barring) return `${describeKey(barring.layer, ["allowed_login_methods"])} ${cause} ${ASK_OWNER}`;
  if (sources.settings.forced_login_method !== "chatgpt") return undefined;
  const origin = originOf(sources.layers, ["forced_login_method"]);
  const key = describeKey(origin, ["forced_login_method"]);
  if (origin?.kind === "system" || origin?.kind === "managed") return `${key} ${cause} ${ASK_OWNER}`;
  // Whoever wrote that for Codex and then gave Tiro a key means the key to be used.
  sources.warn(
    `${key} is passed over, since Tiro signs in only with an API key. Set it to "api" in Tiro's config.`,
  );
  return undefined;
}

/** Asks OpenAI's servers to keep a request within one region. */
export function residencyHeader({ requirements }: Sources): Record<string, string> {
  const region = requirements.findLast(({ values }) => values.enforce_residency)?.values.enforce_residency;
  return region ? { "x-openai-internal-codex-residency": region } : {};
}
