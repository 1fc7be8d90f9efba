// What checkpoints add to a turn, as the difference from the same turn with them turned off.
import { spawnServer } from "../test/app-server/client.mjs";
import { say, shell } from "../test/support/scripted-model.mjs";
import { median } from "./statistics.mjs";
import { OFFLINE_CONFIG, times, verify } from "./turn.mjs";

const FILE_BYTES = 4096;
const FILES_IN_FOLDER = 100;
const EDITED_FILES = 5;
const IGNORE_RULES = "node_modules/\ndist/\ncoverage/\n.env\n*.log\n*.pyc\n.DS_Store\n";

const fileName = (index) => `folder${Math.floor(index / FILES_IN_FOLDER)}/file${index}.txt`;

const edit = () => shell(times(EDITED_FILES, (index) => `echo more >> ${fileName(index * 150)}`).join("; "));

/** Each turn is a new process, which first loads the code, and runs it before the engine has optimised it. */
async function editingTurn(world, isEnabled) {
  const { requests } = await world.model([edit(), say("Done.")], OFFLINE_CONFIG);
  const run = world.start([
    "exec",
    "--json",
    "-s",
    "workspace-write",
    "-c",
    `checkpoints.enabled=${isEnabled}`,
    "go",
  ]);
  let completedAt;
  run.child.stdout.on("data", (text) => {
    if (text.includes("turn.completed")) completedAt = performance.now();
  });
  await run.done;
  verify(run.code === 0 && requests.length === 2, "the turn would complete");
  const [first, second] = requests.map((request) => request.receivedAt);
  return { launchMs: first - run.startedAt, stepMs: second - first, endMs: completedAt - second };
}

/** Two open threads take turns, one with checkpoints and one without. Each one's first turn is left out. */
async function laterTurns(world, rounds) {
  const script = (_request, _response, index) => (index % 2 === 0 ? edit() : say("Done."));
  const { requests } = await world.model(script, OFFLINE_CONFIG);
  const client = await spawnServer(world);
  const open = (enabled) =>
    client.startThread({ cwd: world.cwd, sandbox: "workspace-write", config: { checkpoints: { enabled } } });
  const threads = { off: await open(false), on: await open(true) };
  const turns = { off: [], on: [] };
  for (let round = 0; round <= rounds; round++) {
    for (const [kind, threadId] of Object.entries(threads)) {
      await client.turn(threadId, "go");
      const [first, second] = requests.slice(-2).map((request) => request.receivedAt);
      if (round > 0) turns[kind].push({ stepMs: second - first, endMs: performance.now() - second });
    }
  }
  client.child.stdin.end();
  await client.exited;
  verify(
    client.heard("turn/diff/updated").length === rounds + 1,
    "each turn with checkpoints would have a diff",
  );
  return costOf(turns.on, turns.off);
}

const typical = (runs, key) => median(runs.map((run) => run[key]));

function costOf(on, off) {
  return {
    beforeMs: typical(on, "stepMs") - typical(off, "stepMs"),
    afterMs: typical(on, "endMs") - typical(off, "endMs"),
  };
}

function gitStatusMs(world) {
  const startedAt = performance.now();
  world.git("status", "--porcelain");
  return performance.now() - startedAt;
}

function makeRepository(world, fileCount) {
  for (let index = 0; index < fileCount; index++)
    world.write(fileName(index), Buffer.alloc(FILE_BYTES, `line of file ${index}\n`));
  // As in any real repository, something is ignored, so a snapshot has to read the rules and git's index.
  world.write(".gitignore", IGNORE_RULES);
  world.write("node_modules/package/index.js", "");
  // Only the index is needed, and objects for 50,000 files would take a minute to write.
  const names = [".gitignore", ...times(fileCount, fileName)];
  while (names.length > 0) world.git("update-index", "--add", "--info-only", ...names.splice(0, 5000));
  world.git(
    "update-ref",
    "HEAD",
    world.git("commit-tree", "-m", "base", world.git("write-tree", "--missing-ok").trim()).trim(),
  );
  // The first one refreshes the index, and would flatter the comparison.
  world.git("status", "--porcelain");
}

async function measure(world, fileCount, rounds) {
  makeRepository(world, fileCount);
  const first = await editingTurn(world, true);
  const [off, on, status] = [[], [], []];
  for (let round = 0; round < rounds; round++) {
    status.push(gitStatusMs(world));
    off.push(await editingTurn(world, false));
    on.push(await editingTurn(world, true));
  }
  const { stdout } = await world.run(["diff", "--stat"]);
  verify(stdout.includes(`${EDITED_FILES} files changed`), "the last turn's diff would have each edit");
  const edited = world.read(fileName(0));
  verify((await world.run(["undo"])).code === 0, "the last turn could be undone");
  verify(`${world.read(fileName(0))}more\n` === edited, "the undo would take back its edit");

  return {
    firstMs: first.stepMs - typical(off, "stepMs"),
    inNewProcess: costOf(on, off),
    later: await laterTurns(world, rounds),
    launch: { value: typical(on, "launchMs"), baseline: typical(off, "launchMs") },
    statusMs: median(status),
  };
}

function workload(fileCount, rounds, boundOf) {
  async function run(world) {
    const { firstMs, inNewProcess, later, launch, statusMs } = await measure(world, fileCount, rounds);
    const files = `${fileCount.toLocaleString("en")} files`;
    return [
      { name: `launch with checkpoints, against without, ${files}`, unit: "ms", ...launch },
      { name: `first snapshot, ${files}`, unit: "ms", value: firstMs },
      {
        name: `snapshot before a later turn, ${files}`,
        unit: "ms",
        value: later.beforeMs,
        ...boundOf(statusMs),
      },
      {
        name: `snapshot and diff after it, ${files}`,
        unit: "ms",
        value: later.afterMs,
        ...boundOf(statusMs),
      },
      {
        name: `before a new process's first turn, ${files}`,
        unit: "ms",
        value: inNewProcess.beforeMs,
        ...boundOf(statusMs),
      },
      { name: `after that turn, ${files}`, unit: "ms", value: inNewProcess.afterMs, ...boundOf(statusMs) },
    ];
  }
  return Object.assign(run, { onlyTiro: true });
}

export const checkpointsWorkloads = {
  checkpoints: workload(1000, 15, () => ({ limit: 30 })),
  "checkpoints-large": workload(50_000, 3, (statusMs) => ({ baseline: statusMs, target: 3 })),
};
