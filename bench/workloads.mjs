// Each workload drives one agent from outside, checks that it did the work, and returns its figures.
import { customCall, patch, shell } from "../test/support/scripted-model.mjs";
import { checkpointsWorkloads } from "./checkpoints.mjs";
import { extensionsWorkloads } from "./extensions.mjs";
import { scaling } from "./scaling.mjs";
import { serverWorkloads } from "./server.mjs";
import { installedSize } from "./size.mjs";
import { median } from "./statistics.mjs";
import { threadsWorkloads } from "./threads.mjs";
import { tuiWorkloads } from "./tui.mjs";
import { OFFLINE_CONFIG, runTurn, times, verify, WORKSPACE_WRITE } from "./turn.mjs";

/** The highest ratio of Tiro's figure to Codex's that counts as good enough. */
const TARGETS = {
  launch: 0.55,
  firstRequest: 0.3,
  command: 0.2,
  code: 0.4,
  patch: 0.08,
  memory: 0.7,
  lateStep: 0.3,
  resume: 0.6,
};

/** A launch is one short event, so a single one says more of the machine than of the agent. */
const LAUNCHES = 7;
const STEPS = 30;
const LONG_THREAD_STEPS = 300;

const CODE_MODE = { ...WORKSPACE_WRITE, config: { ...OFFLINE_CONFIG, slug: "gpt-6.3-astra" } };

const PROXY_PROFILE = `
[permissions.dev]
extends = ":workspace"
[permissions.dev.network]
enabled = true
[permissions.dev.network.domains]
"example.test" = "allow"`;
const WITH_PROXY = {
  config: {
    top: `${OFFLINE_CONFIG.top}\ndefault_permissions = "dev"`,
    tables: `${OFFLINE_CONFIG.tables}\nnetwork_proxy = true${PROXY_PROFILE}`,
  },
  flags: [],
};

/** Of several turns with no call, the one with the median launch. */
async function typicalLaunch(world, args) {
  const turns = [];
  while (turns.length < LAUNCHES) turns.push(await runTurn(world, [], args));
  return turns.sort((a, b) => a.launchMs - b.launchMs)[(LAUNCHES - 1) / 2];
}

async function oneMessage(world) {
  const turn = await typicalLaunch(world);
  return [
    { name: "launch to first request", unit: "ms", value: turn.launchMs, target: TARGETS.launch },
    {
      name: "first request",
      unit: "KB",
      value: turn.lastRequest.raw.length / 1000,
      target: TARGETS.firstRequest,
    },
    { name: "one-message run", unit: "ms", value: turn.totalMs },
    { name: "peak memory, one message", unit: "MB", value: turn.memoryMb, target: TARGETS.memory },
  ];
}

/** Small commands, one in each step, and then `check`. */
async function runCommands(world, setup, check, asCall = shell) {
  const appends = times(STEPS, (index) => asCall(`echo ${index} >> log`));
  const turn = await runTurn(world, [...appends, asCall("touch ../outside"), asCall(check)], ["go"], setup);
  verify(world.read("log") === times(STEPS, (index) => `${index}\n`).join(""), "each command would run once");
  verify(turn.lastRequest.outputs[STEPS].includes("Read-only file system"), "commands would be sandboxed");
  verify(!world.exists("../outside"), "a write outside the workspace would fail");
  return { ...turn, stepMs: median(turn.stepsMs.slice(0, STEPS)) };
}

async function commands(world) {
  const { stepMs, memoryMb } = await runCommands(world, WORKSPACE_WRITE, "true");
  return [
    { name: "sandboxed command step", unit: "ms", value: stepMs, target: TARGETS.command },
    { name: `peak memory, ${STEPS} commands`, unit: "MB", value: memoryMb, target: TARGETS.memory },
  ];
}

async function proxiedCommands(world) {
  const check = "curl -s -o /dev/null -w 'status %{http_code}' http://unlisted.test/";
  const { stepMs, lastRequest } = await runCommands(world, WITH_PROXY, check);
  verify(/status 403|blocked/.test(lastRequest.output), "the proxy would refuse an unlisted host");
  return [{ name: "sandboxed command step, proxy on", unit: "ms", value: stepMs, target: TARGETS.command }];
}

async function codeModeCommands(world) {
  const cell = (cmd) => customCall("exec", `text(await tools.exec_command(${JSON.stringify({ cmd })}))`);
  const { stepMs, stepsMs, memoryMb, lastRequest } = await runCommands(world, CODE_MODE, "true", cell);
  verify(/^Script completed.*"exit_code":0/s.test(lastRequest.output), "a cell would print its result");
  return [
    { name: "code-mode command step", unit: "ms", value: stepMs, target: TARGETS.code },
    { name: "first code-mode step", unit: "ms", value: stepsMs[0] },
    { name: `peak memory, ${STEPS} cells`, unit: "MB", value: memoryMb },
  ];
}

async function patches(world) {
  const lines = times(5000, (index) => `line ${index};`);
  world.write("big.txt", `${lines.join("\n")}\n`);
  const edits = times(STEPS, (index) => ({ line: index * 150, text: `edited ${index};` }));
  const calls = edits.map(({ line, text }) =>
    patch("*** Update File: big.txt", "@@", `-${lines[line]}`, `+${text}`),
  );

  const turn = await runTurn(world, calls);
  const expected = edits.reduce((edited, { line, text }) => edited.with(line, text), lines);
  verify(world.read("big.txt") === `${expected.join("\n")}\n`, "each patch would change its line alone");

  const stepMs = median(turn.stepsMs);
  return [{ name: "patch step, 5,000-line file", unit: "ms", value: stepMs, target: TARGETS.patch }];
}

async function longThread(world) {
  const lastNumber = (index) => index + 600;
  const calls = times(LONG_THREAD_STEPS, (index) => shell(`seq ${index} ${lastNumber(index)}`));
  const turn = await runTurn(world, calls);
  const resumed = await typicalLaunch(world, ["resume", turn.threadId, "more"]);

  const { outputs } = resumed.lastRequest;
  const isWhole = (output, index) =>
    output.includes(`\n${index}\n`) && output.includes(`\n${lastNumber(index)}\n`);
  verify(
    outputs.length === calls.length && outputs.every(isWhole),
    "a resumed thread would send every result",
  );

  return [
    {
      name: "late step of a 1 MB thread",
      unit: "ms",
      value: median(turn.stepsMs.slice(-STEPS)),
      target: TARGETS.lateStep,
    },
    { name: "resume it to first request", unit: "ms", value: resumed.launchMs, target: TARGETS.resume },
    {
      name: `peak memory, ${calls.length} commands`,
      unit: "MB",
      value: turn.memoryMb,
      target: TARGETS.memory,
    },
  ];
}

export const workloads = {
  start: oneMessage,
  command: commands,
  proxy: proxiedCommands,
  code: codeModeCommands,
  patch: patches,
  long: longThread,
  ...threadsWorkloads,
  ...checkpointsWorkloads,
  ...extensionsWorkloads,
  ...serverWorkloads,
  ...tuiWorkloads,
  scaling,
  size: installedSize,
};
