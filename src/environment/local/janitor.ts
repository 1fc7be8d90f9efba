import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { TiroError } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import closeDescriptors from "../../sandbox/close-descriptors.bash";
import { PROTECTED_NAMES } from "../../sandbox/confinement.ts";
import script from "./janitor.bash";

const GROUP_CHECK_MS = 1000;

/** A small shell beside Tiro that ends Tiro's processes and removes its placeholders, even after kill -9. */
export class Janitor {
  // The name is unique, so a Tiro that runs inside another adds its mark and does not replace the outer one.
  readonly #marker = `TIRO_PROCESS_${randomHex(12)}`;
  readonly #shell: ChildProcessByStdio<Writable, Readable, null>;
  readonly #gone: Promise<void>;
  readonly #awaitingHold: (() => void)[] = [];
  readonly #holds = new Map<string, Promise<void>>();
  #isGone = false;

  constructor(bash: string, env: Record<string, string>) {
    const args = ["--norc", "-c", `${closeDescriptors}\n${script}`, "tiro-janitor", this.#marker];
    this.#shell = spawn(bash, [...args, ...PROTECTED_NAMES], {
      cwd: "/",
      env,
      detached: true,
      stdio: ["pipe", "pipe", "ignore"],
    });
    this.#gone = new Promise<void>((resolve) => {
      this.#shell.on("error", () => resolve()).on("exit", () => resolve());
    }).then(() => {
      this.#isGone = true;
    });
    // A write fails only once the shell is gone, which `isGone` reports.
    this.#shell.stdin.on("error", () => {});
    this.#shell.stdout.on("data", (newlines: Buffer) => {
      for (const resolve of this.#awaitingHold.splice(0, newlines.length)) resolve();
    });
  }

  get isGone(): boolean {
    return this.#isGone;
  }

  /** The variable that a command and its descendants carry, by which one that leaves its group is found. */
  mark(commandId: string): Record<string, string> {
    return { [this.#marker]: commandId };
  }

  /** Guards a process group until it is empty. `exited` is its leader's end. */
  watch(group: number, exited: Promise<unknown>): void {
    this.#send("watch", String(group));
    const forgetOnceEmpty = (): void => {
      // The id of an empty group can be given to a stranger.
      if (signalGroup(group, 0)) setTimeout(forgetOnceEmpty, GROUP_CHECK_MS).unref();
      else this.#send("forget", String(group));
    };
    void exited.then(forgetOnceEmpty);
  }

  sweep(commandId: string): void {
    this.#send("sweep", commandId);
  }

  /** Resolves once no other Tiro will remove the placeholders in `root`. */
  holdPlaceholders(root: string): Promise<void> {
    return this.#hold("hold", root, []);
  }

  /** The same for a git folder, whose placeholders will be removed in the order of `paths`. */
  holdGitPlaceholders(gitFolder: string, paths: readonly string[]): Promise<void> {
    return this.#hold("hold-git", gitFolder, paths);
  }

  async close(): Promise<void> {
    this.#shell.stdin.end();
    await this.#gone;
  }

  async #hold(verb: string, folder: string, gitPlaceholders: readonly string[]): Promise<void> {
    const key = [verb, folder, ...gitPlaceholders].join("\0");
    let held = this.#holds.get(key);
    if (!held) {
      held = new Promise((resolve) => this.#awaitingHold.push(resolve));
      this.#holds.set(key, held);
      this.#send(verb, folder);
      for (const path of gitPlaceholders) this.#send("git-placeholder", path);
    }
    await Promise.race([held, this.#gone]);
    if (this.#isGone) throw new TiroError("Tiro's clean-up process was killed. Try the command again.");
  }

  #send(verb: string, argument: string): void {
    if (this.#shell.stdin.writable) this.#shell.stdin.write(`${verb}\0${argument}\0`);
  }
}

/** Returns whether the group exists. */
export function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}
