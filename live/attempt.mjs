// One run of `tiro exec` on one task over one wire, and the checks on what happened.
import { installProbe, probedCommands } from "./sandbox-probe.mjs";
import { runTurn, withWorld } from "./turn.mjs";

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
export function attempt({ agent, task, ...plan }) {
  return withWorld(agent, async (world) => {
    for (const [name, text] of Object.entries(task.files)) world.write(name, text);
    world.commit();
    const { prompt, maxSteps } = task;
    const outcome = await runTurn(world, { ...plan, prompt, maxSteps, tables: installProbe(world) });
    return { ...outcome, checks: await judge(world, task, outcome.run, outcome.calls) };
  });
}
