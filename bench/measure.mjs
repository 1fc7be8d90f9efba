// The part of the benchmark that runs inside the network namespace. run.mjs passes its plan as JSON.
import { World } from "../test/support/world.mjs";
import { requireLoopbackOnly } from "./isolation.mjs";
import { formatReport, summarise } from "./report.mjs";
import { warmUp } from "./turn.mjs";
import { workloads } from "./workloads.mjs";

async function runOnce(agent, executable, workloadName) {
  const world = new World(executable);
  const interrupt = () => {
    world.close();
    process.exit(130);
  };
  process.once("SIGINT", interrupt);
  try {
    await warmUp(world);
    return await workloads[workloadName](world, agent);
  } catch (error) {
    throw new Error(`${executable} failed the ${workloadName} workload: ${error.message}`);
  } finally {
    process.off("SIGINT", interrupt);
    world.close();
  }
}

/** The agents take turns, and turns at going first, so that ratios hold on a noisy machine. */
async function sampleWorkload(workloadName, { agents, runs }) {
  const samples = [];
  for (let run = 1; run <= runs; run++) {
    console.error(`${workloadName}: run ${run} of ${runs}`);
    for (const agent of run % 2 === 1 ? ["tiro", "codex"] : ["codex", "tiro"]) {
      if (agent === "codex" && workloads[workloadName].onlyTiro) continue;
      const figures = await runOnce(agent, agents[agent], workloadName);
      samples.push(...figures.map((figure) => ({ ...figure, agent })));
    }
  }
  return samples;
}

async function main(plan) {
  requireLoopbackOnly();
  const samples = [];
  for (const name of plan.workloadNames) samples.push(...(await sampleWorkload(name, plan)));

  const report = summarise(plan, samples);
  console.log(plan.json ? JSON.stringify(report, null, 2) : formatReport(report));
  return report.figures.some((figure) => figure.met === false) ? 1 : 0;
}

try {
  process.exitCode = await main(JSON.parse(process.argv[2]));
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
