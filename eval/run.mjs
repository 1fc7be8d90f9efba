// Runs small repair tasks on a real model, and counts those that it solves. docs/eval.md describes it.
import { parseArgs } from "node:util";
import { endpointsFor } from "../live/endpoints.mjs";
import { runMain } from "../live/main.mjs";
import {
  ALL_WIRES,
  choice,
  count,
  readSharedOptions,
  SHARED_OPTIONS,
  SHARED_USAGE,
} from "../live/options.mjs";
import { describeAttempt } from "../live/report.mjs";
import { runTurn, withWorld } from "../live/turn.mjs";
import { score, tableRow, total } from "./score.mjs";
import { flawOf, loadTasks, passes, promptOf, setUp } from "./tasks.mjs";

const USAGE = `Usage: npm run eval -- [OPTIONS]

  --task NAME            run this task only; may be repeated
  --steps N              the most steps for each task (default: 12)
  --seconds N            time limit for each task (default: 600)
  --verbose              show each call and its result
  --self-check           use no model: only check that each task fails, and passes with its reference fix
  --wire NAME            ${ALL_WIRES.join(", ")} (default: chat, or embedded with --local)
${SHARED_USAGE}`;

const OPTIONS = {
  ...SHARED_OPTIONS,
  task: { type: "string", multiple: true },
  steps: { type: "string", default: "12" },
  seconds: { type: "string", default: "600" },
  verbose: { type: "boolean" },
  "self-check": { type: "boolean" },
};

function chosenTasks(names) {
  const tasks = loadTasks();
  const known = tasks.map((task) => task.name);
  return names?.map((name) => tasks[known.indexOf(choice("--task", name, known))]) ?? tasks;
}

function chosenWire(asked, possible) {
  if (asked?.length > 1) throw new Error("Give --wire once.");
  return possible.includes("chat") ? "chat" : possible[0];
}

/** A task that cannot be passed here, as without Python or a sandbox, would count against the model. */
async function checkTasks(world, tasks) {
  for (const task of tasks) {
    const flaw = await flawOf(world, task);
    if (flaw)
      throw new Error(
        `The task ${task.name} ${flaw}. Check that \`${task.test}\` can run in \`tiro sandbox\`.`,
      );
  }
  console.log(`Each of ${tasks.length} tasks fails as given, and passes with its reference fix.`);
}

async function evaluate(world, tasks, plan, isVerbose) {
  const { endpoint, wire, maxSteps, timeLimitMs } = plan;
  console.log(`${wire}: ${endpoint.model}, at most ${maxSteps} steps and ${timeLimitMs / 1000} s a task\n`);
  console.log(tableRow("task"));
  const scores = [];
  for (const task of tasks) {
    setUp(world, task);
    const outcome = await runTurn(world, { ...plan, prompt: promptOf(task) });
    const result = score(world, outcome, { solved: await passes(world, task), maxSteps });
    scores.push(result);
    console.log(tableRow(task.name, result));
    if (isVerbose || result.end === "error") console.log(describeAttempt(outcome));
  }
  const sums = total(scores);
  console.log(`${tableRow("total", sums)}\n\nSolved ${sums.solved} of ${tasks.length}.`);
  return scores.every(({ end }) => end === "error") ? 1 : 0;
}

await runMain(async () => {
  const { values } = parseArgs({ options: OPTIONS });
  if (values.help) {
    console.log(USAGE);
    return 0;
  }
  const options = readSharedOptions(values);
  const tasks = chosenTasks(values.task);
  const wire = chosenWire(values.wire, options.wireNames);
  const maxSteps = count("--steps", values.steps);
  const timeLimitMs = count("--seconds", values.seconds) * 1000;

  return withWorld(options.agent, async (world) => {
    await checkTasks(world, tasks);
    if (values["self-check"]) return 0;
    const endpoint = await endpointsFor(options)(wire);
    return evaluate(world, tasks, { endpoint, wire, maxSteps, timeLimitMs }, values.verbose);
  });
});
