// Checks Tiro against a real model, over each wire and embedded. docs/live-check.md describes it.
import { parseArgs } from "node:util";
import { attempt } from "./attempt.mjs";
import { endpointsFor } from "./endpoints.mjs";
import { runMain } from "./main.mjs";
import { ALL_WIRES, choice, count, readSharedOptions, SHARED_OPTIONS, SHARED_USAGE } from "./options.mjs";
import { describeAttempt, saveRecord } from "./report.mjs";
import { tasks } from "./tasks.mjs";

const USAGE = `Usage: npm run test:live -- [OPTIONS]

  --task edit|fix        append a line to a file (default), or fix a failing test
  --wire NAME            ${ALL_WIRES.join(", ")} (default: each in turn)
  --minutes N            time limit for each wire (default: 15)
${SHARED_USAGE}`;

const OPTIONS = {
  ...SHARED_OPTIONS,
  task: { type: "string", default: "edit" },
  minutes: { type: "string", default: "15" },
};

await runMain(async () => {
  const { values } = parseArgs({ options: OPTIONS });
  if (values.help) {
    console.log(USAGE);
    return 0;
  }
  const options = readSharedOptions(values);
  const task = tasks[choice("--task", values.task, Object.keys(tasks))];
  const timeLimitMs = count("--minutes", values.minutes) * 60_000;
  const endpointFor = endpointsFor(options);

  console.log("Constraint: none; Tiro's requests reach the server unchanged");
  if (!options.endpoint && !options.local) {
    console.log("Chat template: asks after each tool result whether the task is done");
  }
  console.log(`Task: ${task.prompt}`);

  const failedWires = [];
  for (const wire of options.wireNames) {
    const endpoint = await endpointFor(wire);
    console.log(`\n${wire}: ${endpoint.model}`);
    const outcome = await attempt({ agent: options.agent, endpoint, task, wire, timeLimitMs });
    console.log(describeAttempt(outcome));
    if (Object.values(outcome.checks).includes(false)) {
      failedWires.push(wire);
      console.log(`  The requests, replies and events are in ${saveRecord(outcome)}`);
    }
  }

  console.log(failedWires.length === 0 ? "\nPassed." : `\nFailed: ${failedWires.join(", ")}.`);
  return failedWires.length === 0 ? 0 : 1;
});
