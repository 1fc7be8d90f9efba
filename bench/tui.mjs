// The terminal UI, on a PTY and into a headless terminal, beside Codex as its npm launcher starts it.
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { say, shell } from "../test/support/scripted-model.mjs";
import { slowAnswer } from "../test/tui/slow-answer.mjs";
import { KEYS, TerminalRun } from "../test/tui/terminal.mjs";
import { median } from "./statistics.mjs";
import { OFFLINE_CONFIG, runTurn, times, verify } from "./turn.mjs";

const TARGETS = { firstKey: 0.8, memory: 0.5 };
const TWO_FRAMES_MS = 33;
const SETTLING_MS = 3000;
const IDLE_MS = 5000;
const MS_PER_CPU_TICK = 10;
const STREAM = { bytes: 1_000_000, deltaBytes: 500, gapMs: 2 };
const ITEMS = 5000;

const SECTION = `## A heading

Some **bold** prose with \`code\` and a [link](https://example.test/), long enough that it must wrap at the edge of a terminal of ordinary width.

- one point
- another, with 日本語

| Name | Count |
|---|--:|
| alpha | 1 |

\`\`\`ts
export const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0); // all of them
\`\`\`

`;

/** The launcher lies beside the package that holds the native binary. */
function launcherOf(binary) {
  const [modules] = fs.realpathSync(binary).split("/@openai/");
  const launcher = join(modules, "@openai/codex/bin/codex.js");
  verify(fs.existsSync(launcher), `${binary} would be part of an npm install of Codex`);
  return launcher;
}

/** The resident memory and the CPU time of a process and its descendants. */
function usageOf(pid) {
  const stat = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  const residentKb = Number(
    /^VmRSS:\s+(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0,
  );
  const own = { memoryMb: residentKb / 1024, cpuMs: (Number(stat[11]) + Number(stat[12])) * MS_PER_CPU_TICK };
  const children = fs
    .readdirSync(`/proc/${pid}/task`)
    .flatMap((task) =>
      fs.readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" ").filter(Boolean),
    );
  return children
    .map(usageOf)
    .reduce((a, b) => ({ memoryMb: a.memoryMb + b.memoryMb, cpuMs: a.cpuMs + b.cpuMs }), own);
}

async function tui(world, agent) {
  // With an older model, Codex opens a dialog that offers a newer one.
  await world.model([], { ...OFFLINE_CONFIG, slug: "gpt-6.3-astra" });
  const isCodex = agent === "codex";
  const program = isCodex ? launcherOf(world.agent) : world.agent;
  const run = new TerminalRun(world, ["--no-daemon"], { program, columns: 100 });
  await run.sees("›");
  run.type("z");
  await run.sees("› z");
  const firstKeyMs = performance.now() - run.startedAt;

  await run.sees(/gpt-6\.3/i);
  await sleep(SETTLING_MS);
  const before = usageOf(run.child.pid);
  await sleep(IDLE_MS);
  const after = usageOf(run.child.pid);
  // Codex's launcher passes this on to its binary.
  run.child.kill("SIGTERM");
  await run.exited;
  return [
    { name: "terminal UI, first key echoed", unit: "ms", value: firstKeyMs, target: TARGETS.firstKey },
    { name: "terminal UI, idle memory", unit: "MB", value: after.memoryMb, target: TARGETS.memory },
    { name: "terminal UI, idle CPU", unit: "%", value: (100 * (after.cpuMs - before.cpuMs)) / IDLE_MS },
  ];
}

/** Types and deletes a letter, at a typist's pace, for as long as `goesOn` says. */
async function echoFigures(run, situation, goesOn) {
  const delays = [];
  while (goesOn(delays.length)) {
    const [key, echo] = delays.length % 2 === 0 ? ["z", "› z"] : [KEYS.backspace, "› Ask"];
    const sentAt = performance.now();
    run.type(key);
    await run.sees(echo);
    delays.push(performance.now() - sentAt);
    await sleep(40);
  }
  verify(delays.length >= 20, "at least 20 keys would be typed");
  const slow = delays.toSorted((a, b) => a - b)[Math.floor(delays.length * 0.95)];
  return [
    { name: `key echo ${situation}, median`, unit: "ms", value: median(delays), limit: TWO_FRAMES_MS },
    { name: `key echo ${situation}, 95th percentile`, unit: "ms", value: slow },
  ];
}

async function tuiStreaming(world) {
  const answer = slowAnswer();
  await world.model([answer.step], OFFLINE_CONFIG);
  const run = new TerminalRun(world, ["go"], { columns: 100 });
  await answer.write("The start.\n\n");
  await run.sees("The start.");

  const text = `${SECTION.repeat(Math.ceil(STREAM.bytes / SECTION.length))}The very end.\n`;
  async function stream() {
    for (let start = 0; start < text.length; start += STREAM.deltaBytes) {
      await answer.write(text.slice(start, start + STREAM.deltaBytes));
      await sleep(STREAM.gapMs);
    }
  }
  const typing = echoFigures(run, "while 1 MB streams", () => !run.screen.includes("The very end."));
  const [figures] = await Promise.all([typing, stream()]);
  return figures;
}
tuiStreaming.onlyTiro = true;

async function tuiLongThread(world) {
  const items = times(ITEMS, (index) => say(`Note **${index}**.`));
  const { threadId } = await runTurn(world, [[...items, shell("true")]]);
  const run = new TerminalRun(world, ["resume", threadId], { columns: 100 });
  await run.sees(`Note ${ITEMS - 1}.`, "context left");
  const openMs = performance.now() - run.startedAt;
  return [
    { name: `terminal UI, opening ${ITEMS} items`, unit: "ms", value: openMs },
    ...(await echoFigures(run, `after ${ITEMS} items`, (count) => count < 40)),
  ];
}
tuiLongThread.onlyTiro = true;

export const tuiWorkloads = { tui, "tui-streaming": tuiStreaming, "tui-long-thread": tuiLongThread };
