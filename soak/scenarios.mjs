import { existsSync, readdirSync } from "node:fs";

const FOLDER = new URL("scenarios/", import.meta.url);

/** Each file in scenarios/ is one scenario. */
export function scenarioNames() {
  const files = existsSync(FOLDER) ? readdirSync(FOLDER) : [];
  return files
    .filter((file) => file.endsWith(".mjs"))
    .map((file) => file.slice(0, -".mjs".length))
    .sort();
}

/**
 * A scenario is `{ title, runs, shortRuns, run({ runs, seed, jobs, short, log }) }`. `run` throws on a broken
 * invariant, and otherwise resolves to an object of counts.
 */
export async function loadScenario(name) {
  return (await import(new URL(`${name}.mjs`, FOLDER))).default;
}
