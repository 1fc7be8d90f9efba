import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { Dice } from "../dice.mjs";
import { checkCompleted, withMachine } from "../machine.mjs";
import { inOwnMounts, mount } from "../own-mounts.mjs";
import { countIn, sideBySide } from "../side-by-side.mjs";
import { checkClearError, STEP_COUNT, Worker } from "../worker.mjs";

const UNWRITABLE = /(read-only file system|permission denied)\. Make that folder writable/i;

/** Each returns what lifts the fault. */
function mountReadOnly(machine) {
  return mount(machine, machine.home, "--bind", "-o", "ro", machine.home);
}

function forbidWrites(machine) {
  const lift = () => execFileSync("chmod", ["-R", "u+w", machine.home]);
  // In mid-turn it can fail for a temporary file that has just gone, and still does the rest.
  spawnSync("chmod", ["-R", "a-w", machine.home]);
  return lift;
}

/** What needs no write still works, and what needs one says so. */
async function fromTheStart(machine, worker, makeReadOnly, hasThread) {
  if (hasThread) await worker.turn();
  const lift = makeReadOnly(machine);
  const refused = await worker.attempt();
  checkClearError(refused, UNWRITABLE);
  assert.equal(refused.requests.length, 0);

  const ephemeral = await worker.attempt({ flags: ["--ephemeral"] });
  checkCompleted(ephemeral);
  worker.ledger.report([]);
  if (hasThread) {
    assert.deepEqual(
      ephemeral.items.filter(({ status }) => status === "failed"),
      [],
    );
    await worker.ledger.checkStored(machine, worker.id);
    checkClearError(await machine.run(["undo", "--force", worker.id]), UNWRITABLE);
  }
  lift();
  return "it refused to store a thread, and ran an ephemeral one";
}

/** The rollout is open by then, and goes on taking lines. */
async function inMidTurn(machine, worker, dice) {
  const moment = dice.below(STEP_COUNT);
  let lift;
  const run = await worker.attempt({
    beforeStep(step) {
      if (step === moment) lift = forbidWrites(machine);
    },
  });
  if (run.code === 0) checkCompleted(run);
  else checkClearError(run, UNWRITABLE);
  worker.keep(run);
  lift();
  return run.code === 0 ? "the turn completed" : "the turn failed with a clear error";
}

const CASES = Object.entries({
  "a read-only mount": (machine, worker) => fromTheStart(machine, worker, mountReadOnly, true),
  "permissions that go in mid-turn": inMidTurn,
  "no permission": (machine, worker) => fromTheStart(machine, worker, forbidWrites, true),
  "a read-only mount, at the first start": (machine, worker) =>
    fromTheStart(machine, worker, mountReadOnly, false),
  "no permission, at the first start": (machine, worker) =>
    fromTheStart(machine, worker, forbidWrites, false),
});

export async function runInside({ runs, seed, jobs }) {
  const outcomes = {};
  await sideBySide(runs, jobs, (index) => {
    const [name, underFault] = CASES[index % CASES.length];
    return withMachine(`seed ${seed}, run ${index + 1} (${name})`, async (machine) => {
      // Root would pass over permissions.
      machine.startThrough("unshare", "--map-user=1000", "--map-group=1000");
      const worker = new Worker(machine);
      outcomes[name] ??= {};
      countIn(outcomes[name], await underFault(machine, worker, new Dice(seed, index)));
      await worker.checkAllIsWell();
    });
  });
  return outcomes;
}

export default {
  title: "a home that takes no writes",
  runs: 20,
  shortRuns: 2,
  run: (options) => inOwnMounts(import.meta.url, options),
};
