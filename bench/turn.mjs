// What the workloads share.
import { say } from "../test/support/scripted-model.mjs";
import { peakMemoryMb } from "./memory.mjs";

const TIME_LIMIT_MS = 600_000;
const FINAL_ANSWER = "All done.";

// What Codex would fetch from the network is off, so that it is not timed while failing to.
export const OFFLINE_CONFIG = {
  top: "check_for_update_on_startup = false",
  tables: "[analytics]\nenabled = false\n[features]\napps = false\nplugins = false",
};

export const WORKSPACE_WRITE = { config: OFFLINE_CONFIG, flags: ["-s", "workspace-write"] };

export function times(count, make) {
  return Array.from({ length: count }, (_, index) => make(index));
}

export function verify(holds, expectation) {
  if (!holds) throw new Error(`expected that ${expectation}`);
}

/** One sandboxed turn in which the model makes each of `calls` in a step of its own, and then answers. */
export async function runTurn(world, calls, args = ["go"], setup = WORKSPACE_WRITE) {
  let memoryMb;
  function answer() {
    memoryMb = peakMemoryMb(run.child.pid);
    return say(FINAL_ANSWER);
  }

  const { requests } = await world.model([...calls, answer], setup.config);
  const run = world.start(["exec", "--json", ...setup.flags, ...args]);
  const timer = setTimeout(() => run.child.kill("SIGKILL"), TIME_LIMIT_MS);
  await run.done.finally(() => clearTimeout(timer));

  if (run.code !== 0) throw new Error(`exit code ${run.code}\n${run.stderr}${run.stdout.slice(-500)}`);
  verify(requests.length === calls.length + 1, "each step would make one request");
  verify(run.items.at(-1)?.text === FINAL_ANSWER, "the model's answer would be printed");

  return {
    threadId: run.threadId,
    lastRequest: requests.at(-1),
    launchMs: requests[0].receivedAt - run.startedAt,
    stepsMs: times(calls.length, (index) => requests[index + 1].receivedAt - requests[index].receivedAt),
    totalMs: run.elapsedMs,
    memoryMb,
  };
}

/** Gets first-run set-up out of the way, since it is not what a user pays every day. */
export async function warmUp(world) {
  await runTurn(world, []);
}
