// One run of `tiro exec` on a real model, bounded in steps and time.
import fs from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { World } from "../test/support/world.mjs";
import { CACHE } from "./install.mjs";
import { EMBEDDED } from "./options.mjs";
import { startRecorder } from "./recorder.mjs";
import { endsWithResult, stepUsages, storedCalls } from "./rollout.mjs";
import { toolCallsOf } from "./wires.mjs";

/** What Tiro needs of the real environment to download the runtime and weights. */
const NETWORK_VARIABLES = /^(HF_ENDPOINT|HF_TOKEN|NODE_EXTRA_CA_CERTS|(https?|all|no)_proxy)$/i;
const POLL_MS = 100;
const STOP_GRACE_MS = 5000;

/** Gives `work` a scratch machine, which is removed however this process ends. */
export async function withWorld(agent, work) {
  const world = new World(agent);
  const close = () => world.close();
  process.once("exit", close);
  try {
    return await work(world);
  } finally {
    process.off("exit", close);
    close();
  }
}

const windowSetting = ({ contextWindow }) => (contextWindow ? `model_context_window = ${contextWindow}` : "");

async function exec(world, args, { prompt, timeLimitMs }, isOverStepLimit = () => false) {
  const run = world.start(["exec", "--json", "-s", "workspace-write", ...args, "--", prompt]);
  const deadline = Date.now() + timeLimitMs;
  let stop;
  const watch = setInterval(() => {
    if (!stop && (Date.now() > deadline || isOverStepLimit())) {
      stop = { at: Date.now(), timedOut: Date.now() > deadline };
      run.child.kill("SIGINT");
    }
    if (stop && Date.now() > stop.at + STOP_GRACE_MS) run.child.kill("SIGKILL");
  }, POLL_MS);
  await run.done.finally(() => clearInterval(watch));
  return { run, timedOut: stop?.timedOut ?? false };
}

async function overHttp(world, plan) {
  const { endpoint, wire, maxSteps, timeLimitMs, tables } = plan;
  const recorder = await startRecorder(endpoint.baseUrl, maxSteps);
  if (endpoint.key) world.env.MOCK_KEY = endpoint.key;
  world.configure(recorder.url, {
    slug: endpoint.model,
    wire,
    top: windowSetting(endpoint),
    // On a small CPU, minutes pass before the first token. A retry would hide a fault.
    provider: `stream_idle_timeout_ms = ${timeLimitMs}\nstream_max_retries = 0\nrequest_max_retries = 0`,
    tables,
  });
  const outcome = await exec(world, [], plan).finally(recorder.close);
  const { steps } = recorder;
  return { ...outcome, steps, stepCount: steps.length, calls: toolCallsOf(steps, wire) };
}

/** There is no traffic to record, so the thread's log tells what happened. */
async function embedded(world, plan) {
  const { endpoint, maxSteps, tables = "" } = plan;
  world.write("~/.codex/config.toml", `${windowSetting(endpoint)}\n${tables}\n`);
  for (const name of ["runtime", "models"]) keepInCache(world, name);
  const network = Object.entries(process.env).filter(([name]) => NETWORK_VARIABLES.test(name));
  Object.assign(world.env, Object.fromEntries(network), { NPM_CONFIG_USERCONFIG: join(homedir(), ".npmrc") });

  const isOverStepLimit = () => stepUsages(world).length >= maxSteps && endsWithResult(world);
  const outcome = await exec(world, [`--local=${endpoint.local}`], plan, isOverStepLimit);
  return { ...outcome, steps: [], stepCount: stepUsages(world).length, calls: storedCalls(world) };
}

function keepInCache(world, name) {
  if (world.exists(`~/.tiro/${name}`)) return;
  for (const folder of [join(CACHE, name), world.path("~/.tiro")]) fs.mkdirSync(folder, { recursive: true });
  fs.symlinkSync(join(CACHE, name), world.path(`~/.tiro/${name}`));
}

/**
 * `plan` is `{endpoint, wire, prompt, maxSteps, timeLimitMs, tables}`. Resolves with the `run`, the model's
 * `calls`, the recorded `steps`, their `stepCount`, and whether it `timedOut`.
 */
export function runTurn(world, plan) {
  return plan.wire === EMBEDDED ? embedded(world, plan) : overHttp(world, plan);
}
