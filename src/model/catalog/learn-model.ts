// Learns the window and the senses of a model that Tiro's own catalog does not describe.
import * as v from "valibot";
import { isOwnServer, priceListOf } from "./billing.ts";
import { findFamily, makersName } from "./families.ts";
import {
  askServer,
  listServed,
  nativeApi,
  PATIENCE_MS,
  type ServedModel,
  type Server,
} from "./served-models.ts";

export interface Learned {
  readonly contextWindow?: number;
  readonly acceptsImages?: boolean;
  readonly warning?: string;
}

const LOADING_PATIENCE_MS = 120_000;
const SMALLEST_USEFUL_WINDOW = 32_768;
const HOW_TO_WIDEN = {
  ollama: "Ollama cuts longer prompts without a word. Restart it with OLLAMA_CONTEXT_LENGTH=65536 or more.",
  lmstudio: "Load it again in LM Studio, with a larger context length.",
};

const OllamaDetails = v.object({ capabilities: v.array(v.string()) });

/** `configured` is the window that the user has set, if any. Never throws. */
export async function learnModel(
  server: Server,
  slug: string,
  configured: number | undefined,
): Promise<Learned> {
  const { provider } = server;
  const list = priceListOf(provider);
  const listed = list && (await listedWindow(list, slug));
  // OpenRouter's models come from too many makers to tell by name which of them see images.
  if (listed && (list !== "openrouter" || findFamily(slug))) return { contextWindow: listed };

  const { kind } = provider;
  const served = await (kind === "ollama" ? askOllama : findServed)(server, slug);
  const window = served?.contextWindow;
  const maker = isOwnServer(provider) ? undefined : findFamily(slug)?.maker;
  const isTooSmall = window !== undefined && window < (configured ?? SMALLEST_USEFUL_WINDOW);
  const wanted = configured === undefined ? "is little for an agent" : "is less than model_context_window";
  return {
    contextWindow:
      window ?? (listed || (maker && (await listedWindow(maker, makersName(slug)))) || undefined),
    acceptsImages: served?.acceptsImages,
    warning:
      isTooSmall && (kind === "ollama" || kind === "lmstudio")
        ? `"${slug}" is served with a window of ${window} tokens, which ${wanted}. ${HOW_TO_WIDEN[kind]}`
        : undefined,
  };
}

async function listedWindow(list: string, slug: string): Promise<number | undefined> {
  const { findListed } = await import("./prices.ts");
  return findListed(list, slug)?.window;
}

async function findServed(server: Server, slug: string): Promise<ServedModel | undefined> {
  if (server.provider.auth.type === "missing") return undefined;
  // Many servers have no list, and the first real request reports a server that is down.
  const models = await listServed(server).catch(() => []);
  // llama.cpp answers to any name with the one model that it has loaded.
  const only = models.length === 1 && models[0]?.owner === "llamacpp" ? models[0] : undefined;
  return models.find(({ id }) => id === slug || id === `${slug}:latest`) ?? only;
}

/** Ollama settles a model's window when it loads it, which a request without a prompt makes it do. */
async function askOllama(server: Server, slug: string): Promise<ServedModel | undefined> {
  const ask = (path: string, patienceMs: number): Promise<unknown> =>
    askServer(nativeApi(server), { path, body: { model: slug }, patienceMs }).catch(() => undefined);
  let model = await findServed(server, slug);
  if (model && !model.isLoaded) {
    await ask("api/generate", LOADING_PATIENCE_MS);
    model = await findServed(server, slug);
  }
  if (!model) return undefined;
  const details = v.safeParse(OllamaDetails, await ask("api/show", PATIENCE_MS));
  return { ...model, acceptsImages: details.success && details.output.capabilities.includes("vision") };
}
