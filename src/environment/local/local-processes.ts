import { basename, delimiter } from "node:path";
import { abortable, once } from "../../base/async.ts";
import type { Config, ProcessEnv } from "../../config/config.ts";
import { type Confinement, writableRoots } from "../../sandbox/confinement.ts";
import type { Launch } from "../../sandbox/sandbox.ts";
import { TrustedPrograms } from "../../sandbox/trusted-programs.ts";
import type { Enforcement, ProcessRequest, RunningProcess, ShellCommand } from "../environment.ts";
import { bundledProgramFolders, type Installation } from "./installation.ts";
import { Launcher } from "./launcher.ts";
import { captureLoginEnvironment } from "./login-environment.ts";

const DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";

type Variables = Readonly<Record<string, string>>;

export interface LocalSetup {
  readonly config: Config;
  readonly env: ProcessEnv;
  readonly installation: Installation;
  /** The thread's own confinement. Tiro takes none of its programs from where this lets commands write. */
  readonly confinement: Confinement | undefined;
}

/** Turns a request into a program, its arguments and its environment, and has it launched. */
export class LocalProcesses {
  readonly #setup: LocalSetup;
  readonly #launcher: Launcher;
  readonly #inherited: Variables;
  readonly #logins = new Map<string, Promise<Variables | undefined>>();
  readonly #bundledFolders = once(() => bundledProgramFolders(this.#setup.installation));

  constructor(setup: LocalSetup) {
    const { config, env, confinement } = setup;
    const programs = new TrustedPrograms(env.PATH, confinement ? writableRoots(confinement) : []);
    this.#setup = setup;
    this.#launcher = new Launcher(programs, config.homes.tiro);
    this.#inherited = config.shell.filterEnvironment(env);
  }

  async enforcement(_confinement: Confinement): Promise<Enforcement> {
    const { problem } = await this.#launcher.probe();
    return problem ? { level: "none", detail: problem } : { level: "full" };
  }

  async spawn(request: ProcessRequest, signal: AbortSignal): Promise<RunningProcess> {
    const { command, confinement } = request;
    const { argv, env } =
      "argv" in command
        ? { argv: command.argv, env: this.#inherited }
        : await abortable(this.#inShell(command, confinement), signal);
    signal.throwIfAborted();

    const PATH = [env.PATH ?? DEFAULT_PATH, ...this.#bundledFolders()].join(delimiter);
    const variables = { ...env, ...request.variables, PATH, TIRO_NODE: process.execPath };
    return this.#launcher.start({ argv, env: variables, cwd: request.cwd }, request);
  }

  close(): Promise<void> {
    return this.#launcher.close();
  }

  async #inShell(command: ShellCommand, confinement: Confinement | undefined): Promise<Omit<Launch, "cwd">> {
    const { shell, script, login } = command;
    const env = login ? await this.#loginEnvironment(shell, confinement) : this.#inherited;
    if (!env) return { argv: [shell, "-lc", script], env: this.#inherited };

    // Bash reads .bashrc even for -c when it believes that it was started by ssh.
    const flags = basename(shell) === "bash" ? ["--norc", "-c"] : ["-c"];
    return { argv: [shell, ...flags, script], env };
  }

  /** What a confined profile produced is never given to a command that runs outside the sandbox. */
  #loginEnvironment(shell: string, confinement: Confinement | undefined): Promise<Variables | undefined> {
    const key = `${confinement ? "confined" : "free"} ${shell}`;
    const known = this.#logins.get(key);
    if (known !== undefined) return known;

    const { config } = this.#setup;
    const start = { env: this.#inherited, cwd: config.cwd };
    const captured = captureLoginEnvironment(this.#launcher, shell, start, confinement).then(
      (variables) => variables && this.#withoutExcluded(variables),
      // The command itself will meet the same failure, and report it.
      () => undefined,
    );
    this.#logins.set(key, captured);
    return captured;
  }

  /** A profile can export a key that the policy had removed. The merged PATH stands, whatever the policy says. */
  #withoutExcluded(variables: Variables): Variables {
    return { ...this.#setup.config.shell.filterEnvironment(variables), PATH: variables.PATH || DEFAULT_PATH };
  }
}
