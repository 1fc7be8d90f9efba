import { once } from "../../base/async.ts";
import { TiroError } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import { type Lease, Leases } from "./commons.ts";
import { JanitorShell } from "./janitor-shell.ts";

const GROUP_CHECK_MS = 1000;

/** Ends one owner's processes and removes its placeholders: when it is closed, or when Tiro ends, even by kill -9. */
export class Janitor {
  readonly #owner = randomHex(12);
  readonly #lease: Lease<JanitorShell>;
  readonly #shell: JanitorShell;
  readonly #holds = new Map<string, Promise<void>>();
  #isClosed = false;

  /** Janitors with the same `bash`, `env` and `shells` share one process. */
  constructor(bash: string, env: Record<string, string>, shells = new Leases<JanitorShell>()) {
    this.#lease = shells.take([bash, env], () => new JanitorShell(bash, env));
    this.#shell = this.#lease.value;
  }

  get isGone(): boolean {
    return this.#isClosed || this.#shell.isGone;
  }

  /** The variable that a command and its descendants carry, by which one that leaves its group is found. */
  mark(commandId: string): Record<string, string> {
    return { [this.#shell.marker]: `${this.#owner}-${commandId}` };
  }

  /** Guards a process group until it is empty. `exited` is its leader's end. */
  watch(group: number, exited: Promise<unknown>): void {
    // It was being started while its owner closed.
    if (this.#isClosed) signalGroup(group, "SIGKILL");
    this.#tell("watch", String(group));
    const forgetOnceEmpty = (): void => {
      // The id of an empty group can be given to a stranger.
      if (signalGroup(group, 0)) setTimeout(forgetOnceEmpty, GROUP_CHECK_MS).unref();
      else this.#tell("forget", String(group));
    };
    void exited.then(forgetOnceEmpty);
  }

  sweep(commandId: string): void {
    this.#tell("sweep", commandId);
  }

  /** Resolves once no other thread or Tiro will remove the placeholders in `root`. */
  holdPlaceholders(root: string): Promise<void> {
    return this.#hold("hold", root, []);
  }

  /** The same for a git folder, whose placeholders will be removed in the order of `paths`. */
  holdGitPlaceholders(gitFolder: string, paths: readonly string[]): Promise<void> {
    return this.#hold("hold-git", gitFolder, paths);
  }

  readonly close = once(async (): Promise<void> => {
    this.#isClosed = true;
    await this.#shell.ask("leave", this.#owner);
    await this.#lease.release();
  });

  async #hold(verb: string, folder: string, gitPlaceholders: readonly string[]): Promise<void> {
    const key = [verb, folder, ...gitPlaceholders].join("\0");
    if (!this.#holds.has(key) && !this.#isClosed) {
      this.#holds.set(key, this.#shell.ask(verb, this.#owner, folder));
      for (const path of gitPlaceholders) this.#tell("git-placeholder", path);
    }
    await this.#holds.get(key);
    if (this.#isClosed) throw threadEndedError();
    if (this.#shell.isGone) throw new TiroError("Tiro's clean-up process was killed. Try the command again.");
  }

  #tell(verb: string, argument: string): void {
    if (!this.#isClosed) this.#shell.tell(verb, this.#owner, argument);
  }
}

export function threadEndedError(): TiroError {
  return new TiroError("The thread has ended, and runs no more commands.");
}

/** Returns whether the group exists. */
export function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}
