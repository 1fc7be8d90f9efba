// Turns of the built command against a model server that drops, stalls, repeats, garbles and throttles.
import assert from "node:assert/strict";
import { World } from "../../test/support/world.mjs";
import { Dice } from "../dice.mjs";
import { ANSWER, FaultyModel } from "../server/faulty-model.mjs";
import { serve } from "../server/serve.mjs";
import { countIn, sideBySide } from "../side-by-side.mjs";

const HANG_MS = 180_000;
/** A turn spends most of its time waiting to retry. */
const TURNS_PER_JOB = 2;
const LIMITS = "stream_idle_timeout_ms = 400\nstream_max_retries = 3\nrequest_max_retries = 2";

const SETUPS = [
  { name: "responses", wire: "responses", slug: "gpt-5.5" },
  { name: "websocket", wire: "responses", slug: "gpt-5.5", provider: "supports_websockets = true" },
  { name: "chat", wire: "chat", slug: "local-model" },
  { name: "anthropic", wire: "anthropic", slug: "claude-test" },
  { name: "responses, local model", wire: "responses", slug: "local-model" },
];

function checkEnding({ code, events, items }, faults) {
  const last = events.at(-1);
  assert.deepEqual([code, last?.type], code === 0 ? [0, "turn.completed"] : [1, "turn.failed"]);
  const started = events.filter(({ type }) => type === "item.started");
  const unfinished = started.filter(({ item }) => !items.some(({ id }) => id === item.id));
  assert.deepEqual(unfinished, [], "an item started and never completed");
  if (code === 0) {
    const answer = items.findLast(({ type }) => type === "agent_message");
    assert.ok(answer?.text.includes(ANSWER), "the turn succeeded without the model's answer");
    return;
  }
  assert.match(last.error.message, /^The (request to|model is stuck)/);
  // On a busy machine, a healthy stream can be too slow.
  const hasCause = faults.some((fault) => fault !== "none") || /_timeout_ms/.test(last.error.message);
  assert.ok(hasCause, "the turn failed against a healthy server");
}

function checkCommands(world, { code, items }, names) {
  const ran = world.read("ran").split("\n").filter(Boolean);
  assert.deepEqual(ran, [...new Set(ran)], "a command ran twice");
  const succeeded = items.filter((item) => item.type === "command_execution" && item.exit_code === 0);
  assert.equal(succeeded.length, ran.length, "other commands were reported than ran");
  if (code === 0) assert.deepEqual(ran.sort(), names, "the turn succeeded with a command left out");
}

async function runTurn(seed, index) {
  const random = new Dice(seed, index);
  const { name, wire, slug, provider = "" } = SETUPS[index % SETUPS.length];
  const names = ["a", "b", "c", "d"].slice(0, 1 + random.below(4));
  const model = new FaultyModel({ wire, names, faultRate: random.pick([0.5, 0.7, 0.7, 0.95]) }, random);
  const server = await serve(model);
  const world = new World();
  world.defer(server.close);
  world.write("ran", "");
  const top = "model_context_window = 200000";
  world.configure(server.url, { wire, slug, top, provider: `${LIMITS}\n${provider}` });

  const run = world.start(["exec", "--json", "-s", "workspace-write", "Run the commands."]);
  const watchdog = setTimeout(() => run.child.kill("SIGKILL"), HANG_MS);
  try {
    await run.done;
    assert.ok(!run.child.killed, "the turn hung");
    if (server.complaints.length > 0) throw server.complaints[0];
    checkCommands(world, run, names);
    checkEnding(run, model.log);
    return { setup: name, outcome: run.code === 0 ? "completed" : "failed cleanly", faults: model.log };
  } catch (cause) {
    const story = `${model.log.join("\n")}\n${run.stdout}${run.stderr}`;
    throw new Error(`Run ${index} of seed ${seed}, over ${name}: ${cause.message}\n${story}`, { cause });
  } finally {
    clearTimeout(watchdog);
    world.close();
  }
}

export default {
  title: "turns against a server that drops, stalls, repeats, garbles and throttles",
  runs: 1000,
  shortRuns: 10,
  async run({ runs, seed, jobs, log }) {
    const counts = { turns: {}, wires: {}, faults: {} };
    await sideBySide(runs, jobs * TURNS_PER_JOB, async (index) => {
      const { setup, outcome, faults } = await runTurn(seed, index);
      countIn(counts.turns, outcome);
      countIn(counts.wires, setup);
      for (const fault of faults) countIn(counts.faults, fault);
      if ((index + 1) % 100 === 0) log(`${index + 1} turns`);
    });
    return { ...counts, faults: Object.fromEntries(Object.entries(counts.faults).sort()) };
  },
};
