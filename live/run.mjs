// Checks Tiro against a real model, over each wire. docs/live-check.md describes it.
import { attempt } from "./attempt.mjs";
import { ensureLlamaServer, ensureWeights } from "./install.mjs";
import { startLlamaServer } from "./llama-server.mjs";
import { readOptions, USAGE } from "./options.mjs";
import { describeAttempt, saveRecord } from "./report.mjs";

const LOCAL_MODEL = { model: "HuggingFaceTB/SmolLM2-1.7B-Instruct", contextWindow: 8192 };

async function serveLocalModel(executable = ensureLlamaServer()) {
  const weights = ensureWeights(LOCAL_MODEL.model);
  const baseUrl = await startLlamaServer({ executable, weights, contextWindow: LOCAL_MODEL.contextWindow });
  return { ...LOCAL_MODEL, baseUrl };
}

async function main() {
  const options = readOptions();
  if (options.help) {
    console.log(USAGE);
    return 0;
  }

  const { agent, task, timeLimitMs } = options;
  const endpoint = options.endpoint ?? (await serveLocalModel(options.llamaServer));
  console.log(`Model: ${endpoint.model}`);
  console.log("Constraint: none; Tiro's requests reach the server unchanged");
  if (!options.endpoint) console.log("Chat template: asks after each tool result whether the task is done");
  console.log(`Task: ${task.prompt}`);

  const failedWires = [];
  for (const wire of options.wireNames) {
    console.log(`\nwire_api = "${wire}"`);
    const outcome = await attempt({ agent, endpoint, task, wire, timeLimitMs });
    console.log(describeAttempt(outcome));
    if (Object.values(outcome.checks).includes(false)) {
      failedWires.push(wire);
      console.log(`  The requests, replies and events are in ${saveRecord(outcome)}`);
    }
  }

  console.log(failedWires.length === 0 ? "\nPassed." : `\nFailed over ${failedWires.join(" and ")}.`);
  return failedWires.length === 0 ? 0 : 1;
}

// The server and the scratch folder are cleaned up on "exit", which a signal would skip.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit(130));

try {
  process.exit(await main());
} catch (error) {
  console.error(error.message);
  process.exit(2);
}
