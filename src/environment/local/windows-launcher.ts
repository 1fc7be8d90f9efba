import { isAbsolute } from "node:path";
import { TiroError } from "../../base/errors.ts";
import { openSandbox } from "../../sandbox/open-sandbox.ts";
import { runToEnd } from "../../sandbox/run-to-end.ts";
import type { Launch, SandboxProbe } from "../../sandbox/sandbox.ts";
import type { TrustedPrograms } from "../../sandbox/trusted-programs.ts";
import type { RunningProcess } from "../environment.ts";
import { type Launcher, type LaunchOptions, sandboxFor } from "./launcher.ts";
import { startChild } from "./start-child.ts";

/** Starts programs on Windows, which has no sandbox, no process groups and no signals. */
export class WindowsLauncher implements Launcher {
  readonly #programs: TrustedPrograms;
  readonly #taskkill: string;
  readonly #running = new Set<number>();
  #isClosed = false;

  constructor(programs: TrustedPrograms, taskkill: string) {
    this.#programs = programs;
    this.#taskkill = taskkill;
  }

  probe(): Promise<SandboxProbe> {
    return openSandbox(this.#programs, "win32");
  }

  async start(command: Launch, { confinement, io }: LaunchOptions): Promise<RunningProcess> {
    if (confinement) sandboxFor(await this.probe(), confinement);
    if (this.#isClosed) throw new TiroError("The thread has ended, and runs no more commands.");

    const [program = "", ...args] = command.argv;
    const child = await startChild({ ...command, argv: [this.#locate(program), ...args] }, io);
    this.#running.add(child.pid);
    const end = (): void => void this.#endTree(child.pid);
    return {
      exited: child.exited.then((code) => {
        this.#running.delete(child.pid);
        return { code, repairs: [] };
      }),
      write: child.write,
      signal: end,
      kill: end,
    };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#running].map((pid) => this.#endTree(pid)));
  }

  /** Windows would look for a bare name in the working folder first. */
  #locate(program: string): string {
    const path = isAbsolute(program) || /[\\/]/.test(program) ? program : this.#programs.find(program);
    if (!path) throw new TiroError(`${program} was not found on PATH, outside the writable folders.`);
    return path;
  }

  async #endTree(pid: number): Promise<void> {
    // The id of a process that has ended can be given to a stranger.
    if (!this.#running.has(pid)) return;
    await runToEnd({ argv: [this.#taskkill, "/PID", String(pid), "/T", "/F"], env: {}, cwd: "/" });
  }
}
