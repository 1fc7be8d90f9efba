// Finds, or starts, the model for a wire.
import { ensureLlamaServer, ensureWeights } from "./install.mjs";
import { startLlamaServer } from "./llama-server.mjs";
import { EMBEDDED } from "./options.mjs";

const DEFAULT_MODEL = { model: "HuggingFaceTB/SmolLM2-1.7B-Instruct", contextWindow: 8192 };

async function serveDefaultModel(executable = ensureLlamaServer()) {
  const weights = ensureWeights(DEFAULT_MODEL.model);
  const baseUrl = await startLlamaServer({ executable, weights, contextWindow: DEFAULT_MODEL.contextWindow });
  return { ...DEFAULT_MODEL, baseUrl };
}

/** Returns a function from a wire's name to its endpoint. One server, started on first need, serves them all. */
export function endpointsFor({ endpoint, local, llamaServer }) {
  let served = endpoint;
  return async (wire) => {
    if (wire !== EMBEDDED) {
      served ??= await serveDefaultModel(llamaServer);
      return served;
    }
    return local ? { model: local, local } : { ...DEFAULT_MODEL, local: ensureWeights(DEFAULT_MODEL.model) };
  };
}
