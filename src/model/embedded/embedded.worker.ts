// The process that holds the model, so that a crash in native code or a lack of memory spares Tiro.
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { describeError } from "../../base/errors.ts";
import { Generator } from "./generator.ts";
import { type Library, LOADER_FILE } from "./llama.ts";
import { type Command, type Envelope, LOAD_ID, type LoadSettings, type Report } from "./messages.ts";

/** Unless the user sets the window, it is the largest in this range that the model and the memory allow. */
const WINDOW = { min: 4096, max: 32_768 };

function send(id: number, report: Report): void {
  process.send?.({ id, report } satisfies Envelope);
}

async function load({ runtime, weights, contextWindow }: LoadSettings): Promise<Generator> {
  const loader = join(runtime, LOADER_FILE);
  const { getLlama, LlamaChat }: Library = await createRequire(loader)(loader);
  const llama = await getLlama({
    gpu: process.platform === "darwin" && process.arch === "arm64" ? "auto" : false,
    build: "never",
    skipDownload: true,
    progressLogs: false,
    logLevel: "error",
    logger: (_level, message) => console.error(message),
  });
  // The library starts at least four threads, which hold each other up where there are fewer cores.
  llama.maxThreads = Math.min(llama.cpuMathCores, availableParallelism());
  const model = await llama.loadModel({ modelPath: weights });
  const max = Math.min(WINDOW.max, model.trainContextSize);
  const context = await model.createContext({
    contextSize: contextWindow ?? { min: Math.min(WINDOW.min, max), max },
  });
  const chat = new LlamaChat({ contextSequence: context.getSequence() });
  send(LOAD_ID, { type: "loaded", contextWindow: chat.context.contextSize });
  return new Generator(chat);
}

function serve(generator: Promise<Generator>): void {
  const failure = (id: number) => (error: unknown) =>
    send(id, { type: "failed", words: describeError(error) });
  const unfinished = new Map<number, AbortController>();
  let queue: Promise<unknown> = generator.catch(failure(LOAD_ID));

  process.on("message", (command: Command) => {
    const { id } = command;
    if (command.type === "abort") {
      unfinished.get(id)?.abort();
      return;
    }
    const stop = new AbortController();
    unfinished.set(id, stop);
    queue = queue
      .then(async () => (await generator).answer(command.prompt, (report) => send(id, report), stop.signal))
      .catch(failure(id))
      .finally(() => unfinished.delete(id));
  });
}

// The channel closes however Tiro ends. An orderly exit would wait for the native threads.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
if (process.connected) serve(load(JSON.parse(process.argv[2] ?? "")));
