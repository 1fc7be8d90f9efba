// Finds a server of the user's own that is running, and a model on it.
import { TiroError } from "../../base/errors.ts";
import type { LocalServer, ModelConfig, ProcessEnv, ServerSearch } from "../../config/config.ts";
import { isFree } from "./billing.ts";
import { listServed, type ServedModel } from "./served-models.ts";

const PROBE_MS = 1500;

/** The models of a server that is running and is what it is taken for. Otherwise none. */
export async function probe({ provider }: LocalServer, env: ProcessEnv): Promise<ServedModel[]> {
  // Any program may be listening there, so it gets no key.
  const keyless = { ...provider, auth: { type: "none" } } as const;
  const models = await listServed({ provider: keyless, env }, PROBE_MS).catch(() => []);
  // Their usual ports are those of many other programs, gateways to paid models among them.
  const mustNameItself = provider.kind === "llamacpp" || provider.kind === "vllm";
  return models.filter(({ owner }) => !mustNameItself || owner === provider.kind);
}

export async function findServer(
  config: ModelConfig,
  { servers, isRequired }: ServerSearch,
  env: ProcessEnv,
): Promise<ModelConfig> {
  const running = await Promise.all(
    servers.map(async (server) => ({ ...server, models: await probe(server, env) })),
  );
  const hasNamed = ({ models }: (typeof running)[number]): boolean =>
    models.some(({ id }) => id === config.slug || id === `${config.slug}:latest`);
  for (const server of [...running.filter(hasNamed), ...running]) {
    const { provider, usualModel } = server;
    const usable = server.models.filter(({ id }) => isFree(provider, id) && !/embed/i.test(id));
    const best =
      usable.find(({ isLoaded }) => isLoaded) ?? usable.find(({ id }) => id === usualModel) ?? usable[0];
    const slug = hasNamed(server) ? config.slug : best && (config.slug ?? best.id);
    if (slug === undefined) continue;
    const picked = `it is running at ${new URL(provider.baseUrl).origin}`;
    return { ...config, slug, provider, picked, search: undefined };
  }

  if (!isRequired) return { ...config, search: undefined };
  const places = servers.map(({ provider }) => `${provider.id} at ${new URL(provider.baseUrl).origin}`);
  throw new TiroError(
    `Found no model on ${places.join(" or ")}. Start the server with a model, or pass --local to run one inside Tiro.`,
  );
}
