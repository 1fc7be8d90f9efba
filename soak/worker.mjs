// A thread that does the same work in each turn, for the scenarios that put a fault in its way.
import assert from "node:assert/strict";
import { startModel } from "../test/support/scripted-model.mjs";
import { Ledger } from "./ledger.mjs";
import { checkCompleted, EXEC } from "./machine.mjs";
import { Project } from "./project.mjs";

const STEPS = [
  (ledger) => [ledger.message(), ledger.command()],
  (ledger) => [ledger.patch()],
  (ledger) => [ledger.command()],
  (ledger) => [ledger.message()],
];

export const STEP_COUNT = STEPS.length;

export class Worker {
  #machine;
  #cwd;
  id;
  ledger;

  constructor(machine, cwd = machine.cwd) {
    this.#machine = machine;
    this.#cwd = cwd;
    this.ledger = new Ledger(new Project(cwd));
  }

  /** Resumes the thread, if there is one. The turn may fail. `beforeStep` gets each step's number. */
  async attempt({ flags = [], prompt = "go", beforeStep } = {}) {
    const model = await startModel(async (request, _response, index) => {
      this.ledger.checkRequest(request);
      this.ledger.checkProject();
      await beforeStep?.(index);
      return STEPS[index](this.ledger);
    });
    const args = [...EXEC, ...flagsFor(model), ...flags, ...(this.id ? ["resume", this.id] : []), prompt];
    const run = await this.#machine.start(args, { cwd: this.#cwd }).done.finally(model.close);
    if (model.scriptErrors.length > 0) throw model.scriptErrors[0];
    this.ledger.checkProject();
    return Object.assign(run, { requests: model.requests });
  }

  /** A turn in which all must go well. */
  async turn(options) {
    const run = await this.attempt(options);
    checkCompleted(run);
    const troubles = run.items.filter(({ status }) => status === "failed");
    assert.deepEqual([troubles, run.requests.length], [[], STEP_COUNT]);
    this.keep(run);
    return run;
  }

  /** From now on the thread must hold what this run reported. */
  keep(run) {
    this.id ??= run.threadId;
    this.ledger.report(run.items);
  }

  /** The thread goes on with all that it had, can be undone, and leaves nothing behind. */
  async checkAllIsWell() {
    await this.turn();
    await this.ledger.checkStored(this.#machine, this.id);
    const version = this.ledger.checkProject();
    const undo = await this.#machine.run(["undo", this.id], { cwd: this.#cwd });
    assert.equal(undo.code, 0, undo.stderr);
    this.ledger.undoBegins();
    assert.equal(this.ledger.checkProject(), version - 1, "the undo did not take back the last turn");
    await this.#machine.checkAtRest();
  }
}

/** The config is not rewritten, since the home may take no writes, and each of many runs has its own server. */
export function flagsFor(model) {
  return ["--skip-git-repo-check", "-c", `model_providers.mock.base_url="${model.url}"`];
}

/** A failure names its cause and the next step, and shows no stack. */
export function checkClearError(run, pattern) {
  assert.equal(run.code, 1, `exit ${run.code}:\n${run.stderr}`);
  assert.match(run.stderr, pattern);
  assert.doesNotMatch(run.stderr, /^\s+at .+:\d+/m);
  assert.notEqual(run.events.at(-1)?.type, "turn.completed");
}
