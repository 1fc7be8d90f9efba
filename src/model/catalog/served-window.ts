// Asks a server for the context window of a model that no catalog describes.
import * as v from "valibot";
import type { HttpClient } from "../http/client.ts";
import { parseJson } from "../json.ts";

const PATIENCE_MS = 3000;
const LONGEST_LIST = 8 * 1024 * 1024;

const Size = v.fallback(v.optional(v.pipe(v.number(), v.safeInteger(), v.minValue(1))), undefined);

/** The size that a model was trained for (`n_ctx_train`, `max_context_length`) may be far above what is served. */
const ModelList = v.object({
  data: v.array(
    v.object({
      id: v.string(),
      /** llama.cpp */
      meta: v.fallback(v.optional(v.object({ n_ctx: Size })), undefined),
      /** vLLM */
      max_model_len: Size,
      /** LM Studio */
      loaded_context_length: Size,
      /** OpenRouter */
      context_length: Size,
      /** Groq */
      context_window: Size,
    }),
  ),
});

export async function servedWindow(client: HttpClient, slug: string): Promise<number | undefined> {
  const list = v.safeParse(ModelList, await fetchList(client));
  if (!list.success) return undefined;
  const models = list.output.data;
  const model = models.find(({ id }) => id === slug);
  // llama.cpp answers to any name with the one model that it has loaded.
  if (!model) return models.length === 1 ? models[0]?.meta?.n_ctx : undefined;
  return (
    model.meta?.n_ctx ??
    model.max_model_len ??
    model.loaded_context_length ??
    model.context_length ??
    model.context_window
  );
}

async function fetchList(client: HttpClient): Promise<unknown> {
  try {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const exchange = await client.send({ path: "models", headers: { accept: "application/json" }, signal });
    return parseJson(await exchange.readUpTo(LONGEST_LIST));
  } catch {
    // Many servers have no list, and the first real request reports a server that is down.
    return undefined;
  }
}
