// Gets llama.cpp and the model's weights, once, into a cache folder outside the checkout.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "tiro-live");
const CONVERTER = fileURLToPath(new URL("convert.py", import.meta.url));
const TEMPLATE = fileURLToPath(new URL("smollm2-tools.jinja", import.meta.url));
const REQUIREMENTS = fileURLToPath(new URL("requirements.txt", import.meta.url));

function run(program, args, advice) {
  const { status, error } = spawnSync(program, args, { stdio: ["ignore", process.stderr, process.stderr] });
  if (status !== 0) throw new Error(`${program} failed (${error?.message ?? `exit ${status}`}). ${advice}`);
}

function findOnPath(name) {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.map((folder) => join(folder, name)).find((path) => fs.existsSync(path));
}

/** Returns the path of llama-server, which is installed from conda-forge if the machine has none. */
export function ensureLlamaServer() {
  const prefix = join(CACHE, "llama.cpp");
  const cached = join(prefix, "bin/llama-server");
  const found = findOnPath("llama-server") ?? cached;
  if (fs.existsSync(found)) return found;

  const advice = "Install llama.cpp, and put llama-server on PATH or pass --llama-server PATH.";
  const conda = ["micromamba", "mamba", "conda"].map(findOnPath).find(Boolean);
  if (!conda) throw new Error(`Found neither llama-server nor a conda to install it with. ${advice}`);

  console.error(`Installing llama.cpp from conda-forge in ${prefix}`);
  const channel = ["--override-channels", "--channel", "conda-forge"];
  run(conda, ["create", "--yes", "--quiet", "--prefix", prefix, ...channel, "llama.cpp"], advice);
  return cached;
}

/** Returns the path of a GGUF file made from the Hugging Face repository of a SmolLM2 model. */
export function ensureWeights(repository) {
  // The file holds the chat template, so a change to that needs a new one.
  const edition = createHash("sha256").update(fs.readFileSync(TEMPLATE)).digest("hex").slice(0, 8);
  const weights = join(CACHE, `${basename(repository)}-${edition}-Q8_0.gguf`);
  if (fs.existsSync(weights)) return weights;

  console.error(`Downloading ${repository} and converting it to ${weights}`);
  const venv = join(CACHE, "python");
  const python = join(venv, "bin/python");
  const advice = "Fix the error above, or name an endpoint with --base-url and --model.";
  run("python3", ["-m", "venv", venv], advice);
  run(python, ["-m", "pip", "install", "--quiet", "--requirement", REQUIREMENTS], advice);
  run(python, [CONVERTER, repository, TEMPLATE, weights], advice);
  return weights;
}
