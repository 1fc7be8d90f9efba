// One thread, whose runs are killed one after another. Each run checks what the kill before it left.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { finish, streamItems } from "../../test/support/scripted-model.mjs";
import { Ledger } from "../ledger.mjs";
import { checkCompleted, EXEC } from "../machine.mjs";
import { Project } from "../project.mjs";
import { Gunner } from "./gunner.mjs";
import { landingOf } from "./landing.mjs";
import { STEPS } from "./plan.mjs";

const SUMMARY_PROMPT = "Write the summary for the soak.";
const SETTINGS = `compact_prompt = "${SUMMARY_PROMPT}"\nmodel_auto_compact_token_limit = 50000`;
const FULL_WINDOW = { usage: { input_tokens: 60_000, output_tokens: 10, total_tokens: 60_010 } };

/** A kill may cause no others. It can tear the line that was being written, of which nothing had been reported. */
const FAIR_WARNINGS = [
  /middle of a patch .*(It is rolled back|no temporary file is left)\.$/,
  /^Skipped damaged text/,
];

function hasGoneWrong({ type, status, message }) {
  return type === "error" ? !FAIR_WARNINGS.some((warning) => warning.test(message)) : status === "failed";
}

export class VictimThread {
  #machine;
  #durations;
  #project;
  #modelState;
  id;
  ledger;

  constructor(machine, durations) {
    this.#machine = machine;
    this.#durations = durations;
    this.#project = new Project(machine.cwd);
    this.ledger = new Ledger(this.#project);
  }

  get cutPatches() {
    return this.#machine.namesIn("~/.tiro/patches");
  }

  /** Returns where the kill landed, or undefined if the run ended first. */
  async turn(plan) {
    const machine = this.#machine;
    const gunner = new Gunner(plan, this.#durations);
    const heldRecords = this.cutPatches;
    const waiting = [...plan.steps];
    const model = await machine.model(
      (request, response) => this.#answer(request, response, waiting, gunner),
      {
        top: SETTINGS,
      },
    );
    gunner.watch("recovery", machine.path("~/.tiro/patches"), /./);
    this.#modelState = "start, before the first request";
    const run = machine.start([...EXEC, ...(this.id ? ["resume", this.id] : []), "go"]);
    gunner.follow(run.child, "start");
    await run.done;
    const wasKilled = gunner.finish();
    model.close();

    if (model.scriptErrors.length > 0) throw model.scriptErrors[0];
    if (!wasKilled) checkCompleted(run);
    if (this.id && run.threadId) assert.equal(run.threadId, this.id);
    this.id ??= run.threadId;
    assert.deepEqual(run.items.filter(hasGoneWrong), []);
    this.ledger.report(run.items);
    await this.#checkAfterRun();
    return wasKilled ? landingOf(machine, run, this.#modelState, heldRecords) : undefined;
  }

  /** Returns where the kill landed, or undefined if the undo ended first. */
  async undo(plan) {
    const gunner = new Gunner(plan, this.#durations);
    const args = ["undo", "--force", this.id];
    this.ledger.undoBegins();
    gunner.watch("restoring", this.#machine.cwd, /^\.tiro-undo/);
    let run = this.#machine.start(args);
    gunner.follow(run.child, "undo");
    await run.done;
    const wasKilled = gunner.finish();
    await this.#checkAfterRun();

    // As the manual says, an undo that was cut short is finished by running it again.
    if (wasKilled) run = await this.#machine.run(args);
    assert(run.code === 0 || run.stderr.includes("nothing to undo"), `the undo failed: ${run.stderr}`);
    this.ledger.checkProject();
    return wasKilled ? "undo" : undefined;
  }

  async #checkAfterRun() {
    await this.#machine.processesEnded();
    assert.deepEqual(this.#machine.placeholders(), [], "placeholders are left");
    this.#project.checkNoneTorn();
  }

  async #answer(request, response, waiting, gunner) {
    this.ledger.checkRequest(request);
    this.ledger.checkProject();
    assert(this.#machine.namesIn("~/.tiro/locks").length <= 1, "the lock of a killed run is left");
    if (JSON.stringify(request.body.input.at(-1)).includes(SUMMARY_PROMPT)) {
      gunner.enter("summary");
      this.#modelState = "compaction";
      await sleep(5);
      return this.ledger.summary();
    }

    const { kind, name, streamMs } = waiting.shift();
    // A command that never ends cannot be timed.
    gunner.enter(kind === "endless" ? "commands" : kind, name ?? kind);
    if (kind === "patch") this.#watchPatch(gunner);
    if (kind === "endless") gunner.watch("running", this.#machine.path("log"), /^running$/);
    this.#modelState = "response";
    streamItems(response, STEPS[kind](this.ledger, this.#project));
    await sleep(streamMs);
    finish(response, kind === "filling" ? FULL_WINDOW : {});
    this.#modelState = kind === "end" ? "end of the turn" : "between steps";
    return undefined;
  }

  #watchPatch(gunner) {
    const { cwd } = this.#machine;
    gunner.watch("staging", cwd, /\.new$/);
    gunner.watch("renaming", cwd, /\.old$/);
    // The last of the renames that happen in this folder.
    gunner.watch("clearing", cwd, /^only-/);
  }
}
