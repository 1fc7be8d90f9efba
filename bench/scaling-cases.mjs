// The kinds of work that scaling.mjs measures. Each `prepare` sets up a size, and returns what runs it once.
import { rmSync, statSync } from "node:fs";
import { plainServer } from "../test/mcp/servers.mjs";
import { line, said, storeThread } from "../test/store/rollouts.mjs";
import { call, patch, shell } from "../test/support/scripted-model.mjs";
import { median } from "./statistics.mjs";
import { OFFLINE_CONFIG, runTurn, times, verify, WORKSPACE_WRITE } from "./turn.mjs";

const STEPS = 7;
const RESULT = "a line of a command's result, with no two results alike\n".repeat(55);
const LINES_PER_HUNK = 50;
const FILES_IN_FOLDER = 100;

const time = (name, value) => ({ name, unit: "ms", value });
const memory = ({ memoryMb }) => ({ name: "peak memory", unit: "MB", value: memoryMb });
const stepAndMemory = (turn) => [time("step", median(turn.stepsMs)), memory(turn)];

function withConfig({ top = "", tables = "" }) {
  const config = { top: `${OFFLINE_CONFIG.top}\n${top}`, tables: `${OFFLINE_CONFIG.tables}\n${tables}` };
  return { ...WORKSPACE_WRITE, config };
}

/** So that a snapshot is measured with the repository alone, and no history is compacted. */
const PLAIN = withConfig({ top: "checkpoints.enabled = false\nmodel_context_window = 100_000_000" });

/** 300 steps make 1 MB. */
function thread(world, stepCount) {
  const step = (index) => {
    const made = shell(`cat file${index}`);
    const result = { type: "function_call_output", call_id: made.call_id, output: `${index}\n${RESULT}` };
    return line("response_item", made) + line("response_item", result);
  };
  const body = said("user", "go") + times(stepCount, step).join("");
  return async (round) => {
    const { id } = storeThread(world, round, { body });
    const calls = times(STEPS, (index) => shell(`echo step ${index}`));
    const turn = await runTurn(world, calls, ["resume", id, "more"], PLAIN);
    const { outputs } = turn.lastRequest;
    const isSent = (index) => outputs[index] === `${index}\n${RESULT}`;
    verify(times(stepCount, isSent).every(Boolean), "a resumed thread would send every result");
    verify(outputs.at(-1).includes(`step ${STEPS - 1}`), "its commands would run");
    return [time("resume", turn.launchMs), ...stepAndMemory(turn)];
  };
}

/** Each step changes the last of every `spacing` lines, in each file. */
function patches(world, { fileCount = 1, lineCount, spacing = lineCount }) {
  const names = times(fileCount, (index) => `file${index}.txt`);
  const lineAt = (index, version) => `line ${index}, version ${(index + 1) % spacing === 0 ? version : 0};`;
  const textAt = (version) => times(lineCount, (index) => `${lineAt(index, version)}\n`).join("");
  const patchFrom = (version) => {
    const hunks = times(lineCount / spacing, (hunk) => {
      const index = (hunk + 1) * spacing - 1;
      return `@@\n-${lineAt(index, version)}\n+${lineAt(index, version + 1)}`;
    });
    return patch(...names.flatMap((name) => [`*** Update File: ${name}`, ...hunks]));
  };
  const [before, after] = [textAt(0), textAt(STEPS)];
  return async () => {
    for (const name of names) world.write(name, before);
    const turn = await runTurn(world, times(STEPS, patchFrom), ["go"], PLAIN);
    verify(
      names.every((name) => world.read(name) === after),
      "each hunk would change its line alone",
    );
    return stepAndMemory(turn);
  };
}

function output(world, kilobytes) {
  const bytes = kilobytes * 1000;
  return async () => {
    const calls = times(STEPS, (index) => shell(`yes line ${index} | head -c ${bytes}`));
    const turn = await runTurn(world, calls, ["go"], PLAIN);
    const { output } = turn.lastRequest;
    const [, saved] = /^Full output: (\S+)/m.exec(output) ?? [];
    const kept = saved ? statSync(saved).size : output.split("Output:\n")[1].length;
    verify(kept === bytes, "all of the output would be shown or saved");
    return stepAndMemory(turn);
  };
}

/** From the first request to the exit, since the snapshots overlap the steps. Each is the first of its root. */
function repository(world, fileCount) {
  const nameOf = (index) => `folder${Math.floor(index / FILES_IN_FOLDER)}/file${index}.txt`;
  for (let index = 0; index < fileCount; index++)
    world.write(nameOf(index), `line of file ${index}\n`.repeat(50));
  return async () => {
    rmSync(world.path("~/.tiro/checkpoints"), { recursive: true, force: true });
    const turn = await runTurn(world, [shell(`echo more >> ${nameOf(0)}`)]);
    const { stdout } = await world.run(["diff", "--stat"]);
    verify(stdout.includes("1 file changed"), "the turn's diff would have its edit");
    return [time("turn", turn.totalMs - turn.launchMs), memory(turn)];
  };
}

/** The whole run, since it waits for the server's list before the first request. */
function tools(world, count) {
  const setup = withConfig({ tables: plainServer("reports", { count, tools: [] }) });
  const name = `report_${count - 1}`;
  return async () => {
    const calls = times(STEPS, (index) => ({
      ...call(name, { text: `${index}` }),
      namespace: "mcp__reports",
    }));
    const turn = await runTurn(world, calls, ["go"], setup);
    verify(turn.lastRequest.output.includes(`ran ${name}`), "the last tool of the list would run");
    return [time("run", turn.totalMs), ...stepAndMemory(turn)];
  };
}

export const CASES = [
  { usual: 300, what: "steps in the thread", prepare: thread },
  {
    usual: 5000,
    what: "lines in a patched file",
    prepare: (world, lineCount) => patches(world, { lineCount }),
  },
  {
    usual: 40,
    what: "hunks",
    prepare: (world, count) => patches(world, { lineCount: count * LINES_PER_HUNK, spacing: LINES_PER_HUNK }),
  },
  {
    usual: 20,
    what: "files in a patch",
    prepare: (world, fileCount) => patches(world, { fileCount, lineCount: LINES_PER_HUNK }),
  },
  { usual: 1000, what: "kB of output", prepare: output },
  { usual: 1000, what: "files under checkpoints", prepare: repository },
  { usual: 50, what: "MCP tools", prepare: tools },
];
