// Measures what Tiro itself costs beside Codex's native binary, with a model that answers at once.
import fs from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { TIRO } from "../test/support/world.mjs";
import { CODEX_PACKAGE, installCodex } from "./codex.mjs";
import { runWithLoopbackOnly } from "./isolation.mjs";
import { workloads } from "./workloads.mjs";

const MEASURE = fileURLToPath(new URL("measure.mjs", import.meta.url));

const USAGE = `Usage: npm run bench -- [OPTIONS] [${Object.keys(workloads).join("|")}]...

  --agent PATH  the Tiro to measure (default: this checkout's build)
  --codex PATH  Codex's native binary (default: ${CODEX_PACKAGE}, installed in your cache folder)
  --runs N      runs of each workload for each agent (default: 5)
  --json        print the figures, with every sample, as JSON

Exits with 1 if a target is missed, and with 2 if nothing could be measured.`;

const OPTIONS = {
  agent: { type: "string", default: TIRO },
  codex: { type: "string" },
  runs: { type: "string", default: "5" },
  json: { type: "boolean", default: false },
  help: { type: "boolean", short: "h" },
};

function existingPath(flag, path) {
  // npm runs scripts in the package's folder, and INIT_CWD is where the user typed the command.
  const absolute = resolve(process.env.INIT_CWD ?? ".", path);
  if (!fs.existsSync(absolute)) throw new Error(`${absolute} does not exist. Check ${flag}.`);
  return absolute;
}

function main() {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  if (values.help) {
    console.log(USAGE);
    return 0;
  }
  if (process.platform !== "linux") throw new Error("The benchmark needs Linux, for namespaces and /proc.");
  if (!/^[1-9]\d*$/.test(values.runs)) throw new Error(`--runs takes a count, not "${values.runs}".`);
  const unknown = positionals.find((name) => !Object.hasOwn(workloads, name));
  if (unknown !== undefined) throw new Error(`There is no workload named "${unknown}".\n\n${USAGE}`);

  const plan = {
    agents: {
      tiro: existingPath("--agent", values.agent),
      codex: values.codex ? existingPath("--codex", values.codex) : installCodex(),
    },
    workloadNames: positionals.length > 0 ? [...new Set(positionals)] : Object.keys(workloads),
    runs: Number(values.runs),
    json: values.json,
  };
  return runWithLoopbackOnly([process.execPath, MEASURE, JSON.stringify(plan)]);
}

try {
  process.exitCode = main();
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
