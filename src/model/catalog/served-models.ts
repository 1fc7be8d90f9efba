// Asks a server which models it has, and how it serves them.
import * as v from "valibot";
import type { ProcessEnv, ProviderConfig } from "../../config/config.ts";
import { Fault } from "../fault.ts";
import { HttpClient } from "../http/client.ts";
import { parseJson } from "../json.ts";

export interface ServedModel {
  readonly id: string;
  readonly contextWindow?: number;
  readonly acceptsImages?: boolean;
  readonly isLoaded?: boolean;
  /** The server's name for itself, or for the model's maker. */
  readonly owner?: string;
}

export interface Server {
  readonly provider: ProviderConfig;
  readonly env: ProcessEnv;
  /** The model's own, so that its connection and its token are fetched only once. */
  readonly client?: HttpClient;
}

export const PATIENCE_MS = 3000;
const LONGEST_ANSWER = 8 * 1024 * 1024;

const Size = v.fallback(v.optional(v.pipe(v.number(), v.safeInteger(), v.minValue(1))), undefined);
const Text = v.fallback(v.optional(v.string()), undefined);

/** The size that a model was trained for (`n_ctx_train`, `max_context_length`) may be far above what is served. */
const ModelList = v.object({
  data: v.array(
    v.object({
      id: v.string(),
      owned_by: Text,
      /** llama.cpp */
      meta: v.fallback(v.optional(v.object({ n_ctx: Size })), undefined),
      /** vLLM */
      max_model_len: Size,
      /** LM Studio */
      loaded_context_length: Size,
      type: Text,
      state: Text,
      /** OpenRouter */
      context_length: Size,
      architecture: v.fallback(v.optional(v.object({ input_modalities: v.array(v.string()) })), undefined),
      /** Groq */
      context_window: Size,
      /** Anthropic */
      max_input_tokens: Size,
    }),
  ),
});
const OllamaList = v.object({ models: v.array(v.object({ name: v.string(), context_length: Size })) });

/** Throws a `ModelError` if the server cannot be asked. An answer that is no list of models gives none. */
export async function listServed(server: Server, patienceMs = PATIENCE_MS): Promise<ServedModel[]> {
  const { provider } = server;
  if (provider.kind === "ollama") {
    const [present, loaded] = await Promise.all(
      ["api/tags", "api/ps"].map((path) => askServer(nativeApi(server), { path, patienceMs })),
    );
    const models = [...ollamaModels(loaded, true), ...ollamaModels(present, false)];
    return models.filter((model) => model === models.find(({ id }) => id === model.id));
  }
  const answer = await (provider.kind === "lmstudio"
    ? askServer(nativeApi(server), { path: "api/v0/models", patienceMs })
    : askServer(server, { path: "models", patienceMs }));
  const list = v.safeParse(ModelList, answer);
  return (list.success ? list.output.data : []).map((model) => ({
    // Gemini lists its models under a folder that requests leave out.
    id: provider.kind === "gemini" ? model.id.replace(/^models\//, "") : model.id,
    contextWindow:
      model.meta?.n_ctx ??
      model.max_model_len ??
      model.loaded_context_length ??
      model.context_length ??
      model.context_window ??
      model.max_input_tokens,
    acceptsImages: model.type === "vlm" || model.architecture?.input_modalities.includes("image"),
    isLoaded: model.state === "loaded",
    owner: model.meta?.n_ctx ? "llamacpp" : model.owned_by,
  }));
}

function ollamaModels(answer: unknown, isLoaded: boolean): ServedModel[] {
  const list = v.safeParse(OllamaList, answer);
  return (list.success ? list.output.models : []).map(({ name, context_length: window }) => ({
    id: name,
    contextWindow: isLoaded ? window : undefined,
    isLoaded,
  }));
}

/** A server's own API lies beside its copy of OpenAI's. */
export function nativeApi({ provider, env }: Server): Server {
  return { provider: { ...provider, baseUrl: provider.baseUrl.replace(/\/v1\/?$/, "") }, env };
}

interface Question {
  readonly path: string;
  readonly body?: object;
  readonly patienceMs: number;
}

export async function askServer(server: Server, { path, body, patienceMs }: Question): Promise<unknown> {
  const client = server.client ?? new HttpClient(server.provider, server.env);
  try {
    const exchange = await client.send({
      path,
      headers: { accept: "application/json", "accept-encoding": "gzip" },
      body: body && [Buffer.from(JSON.stringify(body))],
      signal: AbortSignal.timeout(patienceMs),
    });
    return parseJson(await exchange.readUpTo(LONGEST_ANSWER));
  } catch (error) {
    throw error instanceof Fault ? client.explain(error, path) : error;
  } finally {
    if (!server.client) client.close();
  }
}
