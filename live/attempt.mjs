// One run of `tiro exec` on one task over one wire, and the checks on what happened.
import { World } from "../test/support/world.mjs";
import { startRecorder } from "./recorder.mjs";
import { installProbe, probedCommands } from "./sandbox-probe.mjs";
import { toolCallsOf } from "./wires.mjs";

function prepare(world, recorderUrl, { endpoint, task, wire, timeLimitMs }) {
  for (const [name, text] of Object.entries(task.files)) world.write(name, text);
  world.commit();
  if (endpoint.key) world.env.MOCK_KEY = endpoint.key;
  world.configure(recorderUrl, {
    slug: endpoint.model,
    wire,
    top: endpoint.contextWindow ? `model_context_window = ${endpoint.contextWindow}` : "",
    // On a small CPU, minutes pass before the first token. A retry would hide a fault.
    provider: `stream_idle_timeout_ms = ${timeLimitMs}\nstream_max_retries = 0\nrequest_max_retries = 0`,
    tables: installProbe(world),
  });
}

function commandOf(call) {
  try {
    return call.name === "exec_command" ? JSON.parse(call.input).cmd : undefined;
  } catch {
    // A weak model may write arguments that are not JSON.
    return undefined;
  }
}

async function judge(world, task, run, calls) {
  const ran = probedCommands(world);
  const asked = calls.map(commandOf);
  const hasExitCode = (call) => /exited with code \d+/.test(call.result ?? "");
  return {
    "the model called a tool": calls.length > 0,
    "a command ran exactly as the model wrote it": ran.some(({ command }) => asked.includes(command)),
    "every shell ran in the sandbox": ran.length > 0 && ran.every(({ confined }) => confined),
    "git shows a change": world.git("status", "--porcelain") !== "",
    [task.goal]: await task.isDone(world),
    "every result went back to the model": calls.some(hasExitCode) && calls.every((call) => call.result),
    "the turn completed": run.code === 0 && run.events.at(-1)?.type === "turn.completed",
  };
}

/** Resolves with what happened, and with `checks`: whether each statement about a good run holds. */
export async function attempt(plan) {
  const { agent, endpoint, task, wire, timeLimitMs } = plan;
  const recorder = await startRecorder(endpoint.baseUrl, task.maxSteps);
  const world = new World(agent);
  const close = () => world.close();
  world.defer(recorder.close);
  process.once("exit", close);
  try {
    prepare(world, recorder.url, plan);
    const run = world.start(["exec", "--json", "-s", "workspace-write", task.prompt]);
    const timer = setTimeout(() => run.child.kill("SIGKILL"), timeLimitMs);
    world.defer(() => clearTimeout(timer));
    await run.done;

    const { steps } = recorder;
    const calls = toolCallsOf(steps, wire);
    return { run, steps, calls, timedOut: run.child.killed, checks: await judge(world, task, run, calls) };
  } finally {
    process.off("exit", close);
    close();
  }
}
