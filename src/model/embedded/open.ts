import { join } from "node:path";
import { printableLine } from "../../base/printable.ts";
import type { ModelConfig, ProcessEnv } from "../../config/config.ts";
import type { Model, ModelEvent, ModelInfo, ModelRequest } from "../model.ts";
import { withNamespace } from "../portable.ts";
import { modelNameOf } from "./gguf-names.ts";
import { ModelProcess } from "./model-process.ts";
import { toPrompt } from "./prompt.ts";
import { Reply, runtimeFailure } from "./reply.ts";

const MOST_TOOL_OUTPUT_TOKENS = 10_000;
/** One tool result may fill this much of the window. */
const TOOL_OUTPUT_SHARE = 1 / 8;
const SMALL_WINDOW = 8192;

/** Loads the model, since only that shows how large a window the memory allows. */
export async function openEmbeddedModel(
  config: ModelConfig,
  env: ProcessEnv,
  program: string = join(__dirname, "embedded.worker.cjs"),
): Promise<{ model: Model; warnings: string[] }> {
  if (!config.embedded) throw new Error("The embedded model has not been prepared.");
  const { weights, runtime } = config.embedded;
  const start = (contextWindow: number | undefined): ModelProcess =>
    new ModelProcess(program, { weights, runtime, contextWindow }, env);

  const first = start(config.contextWindow);
  const contextWindow = await loadedWindow(first, weights);
  const info: ModelInfo = {
    slug: config.slug ?? modelNameOf(weights),
    contextWindow,
    toolOutputTokenLimit:
      config.toolOutputTokenLimit ??
      Math.min(MOST_TOOL_OUTPUT_TOKENS, Math.ceil(contextWindow * TOOL_OUTPUT_SHARE)),
    freeformTools: false,
    codeMode: false,
    knowsApplyPatch: false,
    acceptsImages: false,
    reasoningEffort: undefined,
    instructions: undefined,
  };
  const isCramped = config.contextWindow === undefined && contextWindow < SMALL_WINDOW;
  const warnings = isCramped
    ? [
        `"${info.slug}" has a window of only ${contextWindow} tokens here. Free some memory, or name another model.`,
      ]
    : [];
  return { model: new EmbeddedModel(info, first, () => start(contextWindow)), warnings };
}

async function loadedWindow(modelProcess: ModelProcess, weights: string): Promise<number> {
  let words = "";
  for await (const report of modelProcess.loading()) {
    if (report.type === "loaded") return report.contextWindow;
    if (report.type === "failed") words = report.words;
    break;
  }
  throw runtimeFailure(`Cannot load ${printableLine(weights)}`, words);
}

class EmbeddedModel implements Model {
  readonly info: ModelInfo;
  readonly retryLimits = { request: 0, stream: 0 };
  readonly #restart: () => ModelProcess;
  #process: ModelProcess;

  constructor(info: ModelInfo, loaded: ModelProcess, restart: () => ModelProcess) {
    this.info = info;
    this.#process = loaded;
    this.#restart = restart;
  }

  async *stream(request: ModelRequest, signal: AbortSignal): AsyncIterable<ModelEvent> {
    signal.throwIfAborted();
    if (this.#process.hasEnded) this.#process = this.#restart();
    const origin = `embedded/${this.info.slug}`;
    const reply = new Reply(origin, this.info.contextWindow);
    for await (const report of this.#process.generate(toPrompt(request, origin), signal)) {
      signal.throwIfAborted();
      for (const event of reply.read(report)) {
        yield event.type === "entry" ? { ...event, entry: withNamespace(event.entry, request.tools) } : event;
        if (event.type === "completed") return;
        signal.throwIfAborted();
      }
    }
    signal.throwIfAborted();
  }

  close(): void {
    this.#process.closeIfIdle();
  }
}
