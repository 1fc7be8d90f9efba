// Gets the runtime and the weights onto this machine. Once they are there, it uses no network.
import { closeSync, existsSync, openSync, readSync } from "node:fs";
import { totalmem } from "node:os";
import { basename, resolve } from "node:path";
import { describeError, errorCode, TiroError } from "../../base/errors.ts";
import { printableLine } from "../../base/printable.ts";
import { homeWriteError, makePrivateFolder } from "../../base/private-files.ts";
import { defaultModelFor } from "./defaults.ts";
import { formatBytes, requireSpace } from "./disk.ts";
import { missingBytes } from "./download.ts";
import { modelNameOf } from "./gguf-names.ts";
import { fetchWeights, locateWeights, parseHubName, type Weights } from "./hub.ts";
import { installRuntime, RUNTIME_BYTES, runtimeFolder } from "./runtime.ts";
import type { Setup } from "./setup.ts";

const GGUF_MAGIC = "GGUF";
const PATH_LIKE = /^\.{0,2}\/|\.gguf$/i;

/** `name` is a GGUF file or `OWNER/REPOSITORY[:QUANTISATION]`. Without it, the machine's memory decides. */
export async function prepareEmbeddedModel(
  options: Setup & { readonly name: string | undefined },
): Promise<{ slug: string; weights: string; runtime: string }> {
  const { name = defaultModelFor(memoryBytes()), ...setup } = options;
  const runtime = runtimeFolder(setup.home);
  try {
    const weights = await findWeights(name, setup);
    announce(weights, !existsSync(runtime), setup);
    await installRuntime(setup);
    await fetchWeights(weights, setup);
    return { slug: modelNameOf(weights.path), weights: weights.path, runtime };
  } catch (error) {
    setup.signal.throwIfAborted();
    throw errorCode(error) ? homeWriteError(setup.home, error) : error;
  }
}

/** A container may allow less than the machine has. */
function memoryBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
}

async function findWeights(name: string, setup: Setup): Promise<Weights> {
  if (PATH_LIKE.test(name)) return { path: checkedFile(resolve(name)), downloads: [] };
  const hubName = parseHubName(name);
  if (hubName) return locateWeights(hubName, setup);
  throw new TiroError(
    `"${printableLine(name)}" is not a model. ` +
      "--local takes a .gguf file, or a Hugging Face name in the form OWNER/REPOSITORY[:QUANTISATION].",
  );
}

function checkedFile(path: string): string {
  const start = Buffer.alloc(GGUF_MAGIC.length);
  try {
    const fd = openSync(path, "r");
    try {
      readSync(fd, start);
    } finally {
      closeSync(fd);
    }
  } catch (error) {
    throw new TiroError(`Cannot read ${printableLine(path)}: ${describeError(error)}. Check the path.`);
  }
  if (start.toString("latin1") === GGUF_MAGIC) return path;
  throw new TiroError(`${printableLine(path)} is not a GGUF file. Name a model in that format.`);
}

/** Says what will be fetched, and checks that it fits. */
function announce({ path, downloads }: Weights, needsRuntime: boolean, { home, ui }: Setup): void {
  const parts = needsRuntime ? [`the llama.cpp runtime (about ${formatBytes(RUNTIME_BYTES)})`] : [];
  const size = downloads.reduce((sum, file) => sum + file.size, 0);
  const missing = downloads.reduce((sum, file) => sum + missingBytes(file), 0);
  if (downloads.length > 0) {
    const rest = missing < size ? `, ${formatBytes(missing)} to go` : "";
    parts.push(`${basename(path)} (${formatBytes(size)}${rest})`);
  }
  if (parts.length === 0) return;
  // npm keeps the archives until it has unpacked them all.
  requireSpace(makePrivateFolder(home), missing + (needsRuntime ? 2 * RUNTIME_BYTES : 0));
  ui.say(`Downloading ${parts.join(" and ")} into ${home}.`);
}
