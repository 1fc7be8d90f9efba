// What checkpoints add to a turn, as the difference from the same turn with them turned off.
import { say, shell } from "../test/support/scripted-model.mjs";
import { median } from "./statistics.mjs";
import { OFFLINE_CONFIG, times, verify } from "./turn.mjs";

const FILE_BYTES = 4096;
const FILES_IN_FOLDER = 100;
const EDITED_FILES = 5;
const IGNORE_RULES = "node_modules/\ndist/\ncoverage/\n.env\n*.log\n*.pyc\n.DS_Store\n";

const fileName = (index) => `folder${Math.floor(index / FILES_IN_FOLDER)}/file${index}.txt`;

/** Each turn is a new process, so every snapshot runs on code that the engine has not optimised yet. */
async function editingTurn(world, isEnabled) {
  const edit = shell(times(EDITED_FILES, (index) => `echo more >> ${fileName(index * 150)}`).join("; "));
  const { requests } = await world.model([edit, say("Done.")], OFFLINE_CONFIG);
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

  const typical = (runs, key) => median(runs.map((run) => run[key]));
  return {
    firstMs: first.stepMs - typical(off, "stepMs"),
    beforeMs: typical(on, "stepMs") - typical(off, "stepMs"),
    afterMs: typical(on, "endMs") - typical(off, "endMs"),
    launch: { value: typical(on, "launchMs"), baseline: typical(off, "launchMs") },
    statusMs: median(status),
  };
}

function workload(fileCount, rounds, boundOf) {
  async function run(world) {
    const { firstMs, beforeMs, afterMs, launch, statusMs } = await measure(world, fileCount, rounds);
    const files = `${fileCount.toLocaleString("en")} files`;
    return [
      { name: `launch with checkpoints, against without, ${files}`, unit: "ms", ...launch },
      { name: `first snapshot, ${files}`, unit: "ms", value: firstMs },
      { name: `snapshot before a turn, ${files}`, unit: "ms", value: beforeMs, ...boundOf(statusMs) },
      { name: `snapshot and diff after a turn, ${files}`, unit: "ms", value: afterMs, ...boundOf(statusMs) },
    ];
  }
  return Object.assign(run, { onlyTiro: true });
}

export const checkpointsWorkloads = {
  checkpoints: workload(1000, 7, () => ({ limit: 30 })),
  "checkpoints-large": workload(50_000, 3, (statusMs) => ({ baseline: statusMs, target: 3 })),
};
