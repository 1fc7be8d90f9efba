// The options that the live check and the evaluation share: which Tiro runs, and on which model.
import fs from "node:fs";
import { resolve } from "node:path";
import { TIRO } from "../test/support/world.mjs";
import { wires } from "./wires.mjs";

/** Stands in the place of a wire for the model that runs inside Tiro. */
export const EMBEDDED = "embedded";
export const ALL_WIRES = [...Object.keys(wires), EMBEDDED];

export const SHARED_USAGE = `  --agent PATH           the Tiro to run (default: this checkout's build)
  --llama-server PATH    serves the default model (default: from PATH, or else from conda-forge)

To use another embedded model:
  --local MODEL          a GGUF file or a Hugging Face name

To use an endpoint of your own:
  --base-url URL         such as http://localhost:11434/v1
  --model NAME           the model to ask for
  --env-key VARIABLE     the environment variable that holds the API key
  --context-window N     in tokens, if Tiro cannot find it out`;

export const SHARED_OPTIONS = {
  wire: { type: "string", multiple: true },
  agent: { type: "string", default: TIRO },
  "llama-server": { type: "string" },
  local: { type: "string" },
  "base-url": { type: "string" },
  model: { type: "string" },
  "env-key": { type: "string" },
  "context-window": { type: "string" },
  help: { type: "boolean", short: "h" },
};

function existingPath(flag, path) {
  // npm runs scripts in the package's folder, and INIT_CWD is where the user typed the command.
  const absolute = resolve(process.env.INIT_CWD ?? ".", path);
  if (fs.existsSync(absolute)) return absolute;
  throw new Error(`${flag} names ${absolute}, which does not exist.`);
}

export function choice(flag, name, choices) {
  if (choices.includes(name)) return name;
  throw new Error(`${flag} takes one of ${choices.join(", ")}, not "${name}".`);
}

export function count(flag, text) {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new Error(`${flag} takes a whole number above zero, not "${text}".`);
}

function namedEndpoint(values) {
  const { "base-url": baseUrl, model, "env-key": keyVariable, "context-window": window } = values;
  if (!(baseUrl || model || keyVariable || window)) return undefined;
  if (!baseUrl || !model) throw new Error("An endpoint of your own needs both --base-url and --model.");
  if (!/^https?:/.test(baseUrl) || !URL.canParse(baseUrl)) {
    throw new Error(`--base-url takes an http or https URL, not "${baseUrl}".`);
  }

  const key = keyVariable && process.env[keyVariable];
  if (keyVariable && !key) throw new Error("The variable that --env-key names is not set. Export it first.");
  return { baseUrl, model, key, contextWindow: window && count("--context-window", window) };
}

/** `wireNames` are those that were asked for, or else all that can reach the model. */
export function readSharedOptions(values) {
  const endpoint = namedEndpoint(values);
  const { local, "llama-server": llamaServer } = values;
  if (endpoint && local) throw new Error("Give --local or --base-url, not both.");
  const possibleWires = ALL_WIRES.filter((name) => (name === EMBEDDED ? !endpoint : !local));
  return {
    wireNames: values.wire?.map((name) => choice("--wire", name, possibleWires)) ?? possibleWires,
    agent: existingPath("--agent", values.agent),
    llamaServer: llamaServer && existingPath("--llama-server", llamaServer),
    local: local?.endsWith(".gguf") ? existingPath("--local", local) : local,
    endpoint,
  };
}
