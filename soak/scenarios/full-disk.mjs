import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { Dice } from "../dice.mjs";
import { checkCompleted, withMachine } from "../machine.mjs";
import { inOwnMounts, mount } from "../own-mounts.mjs";
import { countIn, sideBySide } from "../side-by-side.mjs";
import { checkClearError, STEP_COUNT, Worker } from "../worker.mjs";

const PAGE_BYTES = 4096;
const BEFORE_START = -1;
const FULL_HOME = /no space left on device\. Free some space/i;
const UNDO_REFUSED = /Free some space|no space left.* stopped halfway|nothing to undo|cannot be undone/;

/** Takes all blocks or all inodes of the disk, but for `spared` of them. */
function fill(filler, lacking, spared) {
  const path = (number) => join(filler, String(number));
  const content = Buffer.alloc(lacking === "blocks" ? PAGE_BYTES : 0);
  const take = (number) => fs.appendFileSync(path(lacking === "blocks" ? 0 : number), content);
  let taken = 0;
  try {
    for (;;) take(++taken);
  } catch (error) {
    if (error.code !== "ENOSPC") throw error;
  }
  if (lacking === "blocks") fs.truncateSync(path(0), (taken - 1 - spared) * PAGE_BYTES);
  else for (let number = 1; number <= spared; number++) fs.rmSync(path(number));
}

function completedTurns(machine) {
  const lines = machine.rollouts().flatMap((path) => machine.read(path).split("\n"));
  return lines.filter((line) => /"type":"task_complete","turn_id":"[^"]+"}}$/.test(line)).length;
}

/** Returns how the run under the fault ended. */
function judge(machine, worker, run, turnsBefore) {
  if (run.code !== 0) {
    checkClearError(run, FULL_HOME);
    // What ended as the disk filled could be shown but not stored. No call may have run unrecorded, though.
    const stored = machine.rollouts().map((path) => machine.read(path));
    for (const tag of machine.namesIn("log"))
      assert(stored.join().includes(`echo ${tag} `), `${tag} ran unrecorded`);
    worker.id ??= run.threadId;
    worker.ledger.report([]);
    return run.events.length > 0 ? "the turn failed with a clear error" : "it refused to start";
  }
  checkCompleted(run);
  assert.equal(
    completedTurns(machine),
    turnsBefore + 1,
    "it exited with 0, but the turn's end is not stored",
  );
  worker.keep(run);
  const failures = run.items.filter(({ status }) => status === "failed");
  const told = run.requests.at(-1).outputs.filter((output) => /no space left/i.test(output));
  assert(told.length >= failures.length, `the model was not told why: ${run.requests.at(-1).outputs}`);
  return failures.length > 0 ? "a call failed, and the model was told why" : "the turn completed";
}

/** Returns whether it stopped halfway, and has to be run again. */
async function undoWhileFull(machine, worker) {
  worker.ledger.undoBegins();
  const undo = await machine.run(["undo", "--force", worker.id]);
  if (undo.code !== 0) checkClearError(undo, UNDO_REFUSED);
  return undo.stderr.includes("stopped halfway");
}

function planFault(index, dice) {
  const place = index % 3 === 1 ? "workspace" : "home";
  // So that even the short form meets the fault, whatever the seed.
  if (index < 3) return { place, lacking: "blocks", spared: 0, moment: index + BEFORE_START };
  return {
    place,
    lacking: dice.pick(["blocks", "blocks", "inodes"]),
    spared: dice.pick([0, 0, 0, 1, 2, 5, 12]),
    moment: dice.below(STEP_COUNT + 1) + BEFORE_START,
  };
}

async function fillDuringTurn(machine, { place, lacking, spared, moment }, dice) {
  const filler = machine.path(place === "home" ? "~/.tiro/filler" : "../filler");
  const fillAt = (step) => step === moment && fill(filler, lacking, spared);

  const worker = new Worker(machine);
  if (dice.chance(0.5)) await worker.turn();
  const turnsBefore = completedTurns(machine);
  machine.write(join(filler, "0"), "");
  fillAt(BEFORE_START);
  // The prompt's length decides which of the rollout's lines is the first to need a new block.
  const run = await worker.attempt({ prompt: `go${".".repeat(dice.below(PAGE_BYTES))}`, beforeStep: fillAt });
  const outcome = judge(machine, worker, run, turnsBefore);

  if (machine.rollouts().length === 0) worker.id = undefined;
  const isHalfway = worker.id && (await undoWhileFull(machine, worker));

  fs.rmSync(filler, { recursive: true });
  if (isHalfway) assert.equal((await machine.run(["undo", "--force", worker.id])).code, 0);
  await worker.checkAllIsWell();
  return outcome;
}

function mountSmallDisk(machine, place) {
  const folder = place === "home" ? machine.path("~/.tiro") : machine.cwd;
  fs.mkdirSync(folder, { recursive: true });
  mount(machine, folder, "-t", "tmpfs", "-o", "size=4m,nr_inodes=400", "tmpfs");
  // The filler lies beside the project, on the same disk.
  if (place === "workspace") machine.cwd = join(folder, "project");
}

export async function runInside({ runs, seed, jobs }) {
  const outcomes = { home: {}, workspace: {} };
  await sideBySide(runs, jobs, (index) =>
    withMachine(`seed ${seed}, run ${index + 1}`, async (machine) => {
      const dice = new Dice(seed, index);
      const fault = planFault(index, dice);
      mountSmallDisk(machine, fault.place);
      countIn(outcomes[fault.place], await fillDuringTurn(machine, fault, dice));
    }),
  );
  return outcomes;
}

export default {
  title: "a disk that fills up, under the home or the workspace",
  runs: 60,
  shortRuns: 3,
  run: (options) => inOwnMounts(import.meta.url, options),
};
