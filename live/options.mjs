import fs from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { TIRO } from "../test/support/world.mjs";
import { tasks } from "./tasks.mjs";
import { wires } from "./wires.mjs";

export const USAGE = `Usage: npm run test:live -- [OPTIONS]

  --task edit|fix        append a line to a file (default), or fix a failing test
  --wire responses|chat  check one wire (default: both)
  --minutes N            time limit for each wire (default: 15)
  --agent PATH           the Tiro to check (default: this checkout's build)
  --llama-server PATH    serves the local model (default: from PATH, or else from conda-forge)

To use an endpoint of your own in place of the local model:
  --base-url URL         such as http://localhost:11434/v1
  --model NAME           the model to ask for
  --env-key VARIABLE     the environment variable that holds the API key
  --context-window N     in tokens, if Tiro cannot find it out`;

const OPTIONS = {
  task: { type: "string", default: "edit" },
  wire: { type: "string", multiple: true, default: Object.keys(wires) },
  minutes: { type: "string", default: "15" },
  agent: { type: "string", default: TIRO },
  "llama-server": { type: "string" },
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

function choice(flag, name, choices) {
  if (Object.hasOwn(choices, name)) return name;
  throw new Error(`${flag} takes ${Object.keys(choices).join(" or ")}, not "${name}".`);
}

function count(flag, text) {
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

export function readOptions() {
  const { values } = parseArgs({ options: OPTIONS });
  if (values.help) return { help: true };
  return {
    task: tasks[choice("--task", values.task, tasks)],
    wireNames: values.wire.map((name) => choice("--wire", name, wires)),
    timeLimitMs: count("--minutes", values.minutes) * 60_000,
    agent: existingPath("--agent", values.agent),
    llamaServer: values["llama-server"] && existingPath("--llama-server", values["llama-server"]),
    endpoint: namedEndpoint(values),
  };
}
