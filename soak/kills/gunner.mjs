// Kills one run at a planned moment: a given share of the way through the phase that it aims at.
import fs from "node:fs";

/** A guess, until a phase has been timed. */
const FIRST_GUESS_MS = 100;
/** How long after a file shows a kill may come. Writing is too quick to be timed from outside. */
const WRITING_MS = 3;

export class Gunner {
  #aim;
  #share;
  #durations;
  #child;
  #current;
  #timer;
  #watchers = [];

  /** `durations` holds how long each kind of phase last took, so that kills spread alike on any machine. */
  constructor({ aim, share }, durations) {
    this.#aim = aim;
    this.#share = share;
    this.#durations = durations;
  }

  follow(child, kind) {
    this.#child = child;
    this.enter(kind, "start");
  }

  /** Ends the phase before it. */
  enter(kind, name = kind) {
    this.#timePhase();
    this.#current = { kind, startedAt: performance.now() };
    if (name === this.#aim) this.#fireIn(this.#share * (this.#durations.get(kind) ?? FIRST_GUESS_MS));
  }

  /** The phase `name` begins when a file that matches `pattern` comes or goes in `folder`. */
  watch(name, folder, pattern) {
    if (name !== this.#aim) return;
    const onChange = (_event, file) => pattern.test(file) && this.#fireIn(this.#share * WRITING_MS);
    this.#watchers.push(fs.watch(folder, onChange));
  }

  /** Returns whether the run was killed before it could end. */
  finish() {
    clearTimeout(this.#timer);
    for (const watcher of this.#watchers) watcher.close();
    const wasKilled = this.#child.signalCode === "SIGKILL";
    if (!wasKilled) this.#timePhase();
    return wasKilled;
  }

  #timePhase() {
    if (this.#current) this.#durations.set(this.#current.kind, performance.now() - this.#current.startedAt);
  }

  #fireIn(ms) {
    const fire = () => this.#child.kill("SIGKILL");
    // A timer takes at least a millisecond.
    if (ms < 1) fire();
    else this.#timer ??= setTimeout(fire, ms);
  }
}
