// Runs the built command under faults, and checks what must hold afterwards. docs/soak.md describes it.
import { randomInt } from "node:crypto";
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { loadScenario, scenarioNames } from "./scenarios.mjs";

const USAGE = `Usage: npm run soak -- [OPTIONS] [SCENARIO...]

  --seed N    the seed of every random choice (default: a new one, or 1 with --short)
  --short     the short form, as the tests run it
  --runs N    how many runs each scenario makes (default: its own number)
  --jobs N    how many runs go on at once (default: one for each core)

Scenarios: ${scenarioNames().join(", ")}`;

const OPTIONS = {
  seed: { type: "string" },
  short: { type: "boolean", default: false },
  runs: { type: "string" },
  jobs: { type: "string" },
  help: { type: "boolean", short: "h" },
};

function wholeNumber(flag, text, least) {
  if (text === undefined) return undefined;
  if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
  throw new Error(`${flag} takes a whole number from ${least} on, not "${text}".`);
}

function readCommandLine() {
  const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
  const unknown = positionals.find((name) => !scenarioNames().includes(name));
  if (unknown !== undefined) throw new Error(`There is no scenario "${unknown}".`);
  return {
    help: values.help,
    names: positionals.length > 0 ? positionals : scenarioNames(),
    short: values.short,
    seed: wholeNumber("--seed", values.seed, 0) ?? (values.short ? 1 : randomInt(1e9)),
    runs: wholeNumber("--runs", values.runs, 1),
    jobs: wholeNumber("--jobs", values.jobs, 1) ?? availableParallelism(),
  };
}

function printCounts(counts, indent) {
  for (const [name, value] of Object.entries(counts)) {
    const isGroup = typeof value === "object" && value !== null;
    console.log(`${indent}${name}:${isGroup ? "" : ` ${value}`}`);
    if (isGroup) printCounts(value, `${indent}  `);
  }
}

/** Returns whether every invariant held. */
async function runScenario(name, { short, seed, jobs, runs: askedRuns }) {
  const scenario = await loadScenario(name);
  const runs = askedRuns ?? (short ? scenario.shortRuns : scenario.runs);
  const startedAt = performance.now();
  console.log(`${name}: ${scenario.title} (runs: ${runs}, seed: ${seed})`);
  try {
    const log = (line) => console.log(`  ${line}`);
    printCounts(await scenario.run({ runs, seed, jobs, short, log }), "  ");
    console.log(`${name} held, in ${Math.round((performance.now() - startedAt) / 1000)} s.\n`);
    return true;
  } catch (error) {
    const flags = `${short ? "--short " : ""}--seed ${seed} --runs ${runs} --jobs ${jobs}`;
    console.error(error);
    console.error(`${name} FAILED. To repeat it: npm run soak -- ${flags} ${name}\n`);
    return false;
  }
}

async function main() {
  let options;
  try {
    options = readCommandLine();
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    return 2;
  }
  if (options.help) {
    console.log(USAGE);
    return 0;
  }
  const results = [];
  for (const name of options.names) results.push(await runScenario(name, options));
  return results.every(Boolean) ? 0 : 1;
}

// A scenario that fails can leave a socket open, which must not keep the soak from ending.
process.exit(await main());
