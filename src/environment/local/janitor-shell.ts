import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { randomHex } from "../../base/ids.ts";
import closeDescriptors from "../../sandbox/close-descriptors.bash";
import { PROTECTED_NAMES } from "../../sandbox/confinement.ts";
import script from "./janitor.bash";

/** The process that runs janitor.bash, for any number of owners. It takes requests in order. */
export class JanitorShell {
  // The name is unique, so a Tiro that runs inside another adds its mark and does not replace the outer one.
  readonly marker = `TIRO_PROCESS_${randomHex(12)}`;
  readonly #shell: ChildProcessByStdio<Writable, Readable, null>;
  readonly #gone: Promise<void>;
  readonly #awaitingAnswer: (() => void)[] = [];
  #isGone = false;

  constructor(bash: string, env: Record<string, string>) {
    const args = ["--norc", "-c", `${closeDescriptors}\n${script}`, "tiro-janitor", this.marker];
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
      for (const resolve of this.#awaitingAnswer.splice(0)) resolve();
    });
    // A write fails only once the shell is gone, which `isGone` reports.
    this.#shell.stdin.on("error", () => {});
    this.#shell.stdout.on("data", (newlines: Buffer) => {
      for (const resolve of this.#awaitingAnswer.splice(0, newlines.length)) resolve();
    });
  }

  get isGone(): boolean {
    return this.#isGone;
  }

  tell(verb: string, owner: string, argument = ""): void {
    if (this.#shell.stdin.writable) this.#shell.stdin.write(`${verb}\0${owner}\0${argument}\0`);
  }

  /** For a request that has an answer. Resolves once it is done, or the shell is gone. */
  async ask(verb: string, owner: string, argument?: string): Promise<void> {
    if (this.#isGone) return;
    this.tell(verb, owner, argument);
    await new Promise<void>((resolve) => this.#awaitingAnswer.push(resolve));
  }

  async close(): Promise<void> {
    this.#shell.stdin.end();
    await this.#gone;
  }
}
