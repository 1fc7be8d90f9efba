// A scratch machine that can tell what the runs on it have left behind.
import assert from "node:assert/strict";
import { randomInt } from "node:crypto";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { TIRO, World } from "../test/support/world.mjs";

/** Only a hang takes this long. */
const HANG_MS = 180_000;

export const EXEC = ["exec", "--json", "-s", "workspace-write"];
/** On a busy machine a command must not be left behind as a session. */
export const LONGEST_WAIT = { yield_time_ms: 30_000 };

/** `describe` says what is still wrong, and is falsy once nothing is. */
export async function waitUntilNone(describe) {
  const deadline = performance.now() + HANG_MS;
  for (let wrong = describe(); wrong; wrong = describe()) {
    assert(performance.now() < deadline, wrong);
    await sleep(10);
  }
}

function readIfThere(path) {
  try {
    return fs.readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

class Machine extends World {
  // Linux ignores the limit on file locks, and every descendant inherits it, whatever its environment or session.
  #mark = randomInt(1e8, 1e9);

  constructor() {
    super();
    this.agent = this.write(
      "~/tiro",
      '#!/bin/bash\nulimit -x "$SOAK_MARK" && exec $SOAK_THROUGH "$SOAK_TIRO" "$@"\n',
      0o755,
    );
    Object.assign(this.env, { SOAK_MARK: String(this.#mark), SOAK_TIRO: TIRO });
  }

  /** Has each run started by another program. No word may hold a space. */
  startThrough(...words) {
    this.env.SOAK_THROUGH = words.join(" ");
  }

  /** A run that hangs is killed, and its `done` rejects. */
  start(args, options) {
    const run = super.start(args, options);
    const hang = setTimeout(() => {
      run.hasHung = true;
      run.child.kill("SIGKILL");
    }, HANG_MS);
    run.done = run.done.then(() => {
      clearTimeout(hang);
      assert(!run.hasHung, `tiro ${args.join(" ")} hung:\n${run.stdout}\n${run.stderr}`);
      return run;
    });
    return run;
  }

  /** The ids of the live processes that descend from its runs. */
  processes() {
    const isMarked = new RegExp(`^Max file locks +${this.#mark} `, "m");
    return fs
      .readdirSync("/proc")
      .filter((pid) => /^\d+$/.test(pid) && isMarked.test(readIfThere(`/proc/${pid}/limits`)))
      .filter((pid) => readIfThere(`/proc/${pid}/cmdline`) !== "");
  }

  processesEnded() {
    return waitUntilNone(() => {
      const left = this.processes().map((pid) => readIfThere(`/proc/${pid}/cmdline`).slice(0, 100));
      return left.length > 0 && `processes are left: ${JSON.stringify(left)}`;
    });
  }

  namesIn(folder) {
    return this.exists(folder) ? fs.readdirSync(this.path(folder)) : [];
  }

  /** The protected names that stand in the project. A patch's own files are not among them. */
  placeholders() {
    return this.namesIn(".").filter((name) => name.startsWith(".") && !/^\.(git$|tiro-)/.test(name));
  }

  /** What must hold once a run has ended by itself. */
  async checkAtRest() {
    await this.processesEnded();
    const left = [
      ...this.placeholders(),
      ...this.namesIn("~/.tiro/locks"),
      ...this.namesIn("~/.tiro/patches"),
    ];
    assert.deepEqual(left, [], "a placeholder, a lock or the record of a patch is left");
  }

  close() {
    for (const pid of this.processes()) {
      try {
        process.kill(Number(pid), "SIGKILL");
      } catch {
        // It has just ended.
      }
    }
    super.close();
  }
}

/** A broken invariant is reported with `place`, which says how to reach it again. */
export async function withMachine(place, work) {
  const machine = new Machine();
  try {
    // With no server in its config, a run would look for one.
    await machine.model([]);
    return await work(machine);
  } catch (cause) {
    throw new Error(`${place}: ${cause.message}`, { cause });
  } finally {
    machine.close();
  }
}

export function checkCompleted(run) {
  const hasCompleted = run.code === 0 && run.events.at(-1)?.type === "turn.completed";
  assert(hasCompleted, `the turn did not complete (exit ${run.code}):\n${run.stderr}\n${run.stdout}`);
}
