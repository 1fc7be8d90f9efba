// What each kind of work costs at ten times its usual size, against the usual size.
// The cost of its smallest size is taken off both, so that a fixed cost cannot hide one that grows too fast.
import { World } from "../test/support/world.mjs";
import { CASES } from "./scaling-cases.mjs";
import { median } from "./statistics.mjs";
import { warmUp } from "./turn.mjs";

const ROUNDS = 5;
/** Ten, and room for noise. A cost that grows with the square would give 100. */
const TARGET = 15;
/** A smaller difference counts as this much: it is noise, or fits in what the heap had spare. */
const RESOLUTION = { ms: 4, MB: 8 };

/** Gives `prepare` a machine of its own, and returns what runs the work on it once. */
async function arrange(parent, prepare, size) {
  const world = new World(parent.agent);
  parent.defer(() => world.close());
  await warmUp(world);
  return prepare(world, size);
}

async function measure(world, { usual, what, prepare }) {
  const runs = [];
  for (const size of [1, usual, 10 * usual]) runs.push(await arrange(world, prepare, size));
  const samples = runs.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, run] of runs.entries()) samples[index].push(await run(round));
  }

  const sizes = `${(10 * usual).toLocaleString("en")} ${what} (${usual.toLocaleString("en")})`;
  return samples[0][0].map(({ name, unit }, figure) => {
    const [fixed, baseline, value] = samples.map((rounds) => median(rounds.map((all) => all[figure].value)));
    const beyondFixed = (cost) => Math.max(cost - fixed, RESOLUTION[unit]);
    return {
      name: `added ${name}, ${sizes}`,
      unit,
      value: beyondFixed(value),
      baseline: beyondFixed(baseline),
      target: TARGET,
    };
  });
}

export async function scaling(world) {
  const figures = [];
  for (const scaled of CASES) figures.push(...(await measure(world, scaled)));
  return figures;
}
scaling.onlyTiro = true;
