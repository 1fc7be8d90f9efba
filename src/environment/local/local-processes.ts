import { homedir } from "node:os";
import { delimiter } from "node:path";
import { abortable, once } from "../../base/async.ts";
import type { Config, ProcessEnv } from "../../config/config.ts";
import { type Confinement, writableRoots } from "../../sandbox/confinement.ts";
import { type Denial, type Evidence, findDenial } from "../../sandbox/denial.ts";
import { type Launch, type SandboxProbe, shortfallOf } from "../../sandbox/sandbox.ts";
import { isOutOfReach, TrustedPrograms } from "../../sandbox/trusted-programs.ts";
import type { Enforcement, ProcessRequest, RunningProcess, ShellCommand } from "../environment.ts";
import { patchRecordsIn } from "./cut-patches.ts";
import { refuseWritableShell, withoutWritable } from "./distrust.ts";
import { bundledProgramFolders, type Installation } from "./installation.ts";
import type { Launcher } from "./launcher.ts";
import { captureLoginEnvironment, captureTogether } from "./login-environment.ts";
import type { Issued } from "./patch-warrant.ts";
import { PATCH_RECORDS_VARIABLE } from "./program-records.ts";
import { isPowerShell, type ShellStart, shellArguments, windowsProgram } from "./shells.ts";
import { UnixLauncher } from "./unix-launcher.ts";
import { WindowsLauncher } from "./windows-launcher.ts";

const DEFAULT_PATH = "/usr/local/bin:/usr/bin:/bin";
const IS_WINDOWS = process.platform === "win32";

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
  readonly #writableRoots: readonly string[];
  readonly #launcher: Launcher;
  readonly #inherited: Variables;
  readonly #logins = new Map<string, Promise<Variables | undefined>>();
  readonly #bundledFolders = once(() => bundledProgramFolders(this.#setup.installation));

  constructor(setup: LocalSetup) {
    const { config, env, installation, confinement } = setup;
    this.#setup = setup;
    this.#writableRoots = confinement ? writableRoots(confinement) : [];
    const programs = new TrustedPrograms(env.PATH, this.#writableRoots);
    this.#launcher = IS_WINDOWS
      ? new WindowsLauncher(programs, windowsProgram(env, "taskkill.exe"))
      : new UnixLauncher(programs, config.homes.tiro, env, installation.commons);
    const inherited = config.shell.filterEnvironment(env);
    this.#inherited = IS_WINDOWS ? withUpperCasePath(inherited) : inherited;
  }

  probe(): Promise<SandboxProbe> {
    return this.#launcher.probe();
  }

  async enforcement(confinement: Confinement): Promise<Enforcement> {
    return shortfallOf(await this.probe(), confinement) ?? { level: "full" };
  }

  findDenial(evidence: Evidence): Denial | undefined {
    return findDenial(evidence);
  }

  async spawn(request: ProcessRequest, signal: AbortSignal): Promise<RunningProcess> {
    const { command } = request;
    const { argv, env } =
      "argv" in command
        ? { argv: command.argv, env: this.#inherited }
        : await abortable(this.#inShell(command, request), signal);
    signal.throwIfAborted();

    const PATH = [env.PATH ?? DEFAULT_PATH, ...this.#bundledFolders()].join(delimiter);
    const warrant = argv.some((word) => word.includes("apply_patch")) && (await this.#warrantFor(request));
    const records = warrant && { [PATCH_RECORDS_VARIABLE]: warrant.records };
    const variables = { ...env, ...request.variables, ...records, PATH, TIRO_NODE: process.execPath };
    const launch = { argv, env: this.#trusted(variables, request), cwd: request.cwd };
    const starting = this.#launcher.start(launch, request, signal);
    if (warrant) void starting.then(({ exited }) => exited).then(warrant.withdraw, warrant.withdraw);
    return starting;
  }

  close(): Promise<void> {
    return this.#launcher.close();
  }

  async #warrantFor({ confinement }: ProcessRequest): Promise<Issued | undefined> {
    const { homes, cwd } = this.#setup.config;
    const { issueWarrant } = await import("./patch-warrant.ts");
    // The thread's sandboxed commands can write among the records of one that has left the sandbox.
    return issueWarrant(patchRecordsIn(homes.tiro), cwd, confinement ?? this.#setup.confinement);
  }

  #trusted(env: Variables, { distrustsWorkspace }: ProcessRequest): Variables {
    return distrustsWorkspace ? withoutWritable(env, this.#writableRoots) : env;
  }

  async #inShell(
    { shell, script, login }: ShellCommand,
    request: ProcessRequest,
  ): Promise<Omit<Launch, "cwd">> {
    const startWith = (
      startupFiles: ShellStart["startupFiles"],
      env = this.#inherited,
    ): Omit<Launch, "cwd"> => ({
      argv: shellArguments({ shell, script, startupFiles, hasKeyboard: request.io.type !== "pipe" }),
      env,
    });
    if (request.distrustsWorkspace) {
      refuseWritableShell(shell, request.cwd, this.#writableRoots);
      if (!isOutOfReach(this.#inherited.HOME ?? homedir(), this.#writableRoots)) return startWith("none");
    }
    if (!login) return startWith("usual");

    const canCapture = !IS_WINDOWS && !isPowerShell(shell);
    const captured = canCapture ? await this.#loginEnvironment(shell, request) : undefined;
    if (captured) return startWith("usual", captured);
    // A profile that runs with the command could put the workspace back on its PATH.
    return startWith(request.distrustsWorkspace ? "usual" : "login");
  }

  /** What a confined profile produced is never given to a command that runs outside the sandbox. */
  #loginEnvironment(shell: string, request: ProcessRequest): Promise<Variables | undefined> {
    const { confinement, distrustsWorkspace } = request;
    const key = `${confinement ? "confined" : "free"} ${distrustsWorkspace ? "distrustful" : "trusting"} ${shell}`;
    const known = this.#logins.get(key);
    if (known !== undefined) return known;

    // Version managers in a profile act on the files of the folder where it runs.
    const cwd = distrustsWorkspace ? "/" : this.#setup.config.cwd;
    const start = { env: this.#trusted(this.#inherited, request), cwd };
    const captured = this.#capture(shell, start, confinement).then(
      (variables) => variables && this.#withoutExcluded(variables),
      // The command itself will meet the same failure, and report it.
      () => undefined,
    );
    this.#logins.set(key, captured);
    return captured;
  }

  async #capture(
    shell: string,
    start: Omit<Launch, "argv">,
    confinement: Confinement | undefined,
  ): Promise<Variables | undefined> {
    const capture = (): Promise<Variables | undefined> =>
      captureLoginEnvironment(this.#launcher, shell, start, confinement);
    const running = this.#setup.installation.commons?.logins;
    // Elsewhere a profile can leave a process behind, such as an ssh-agent, which ends with its own thread.
    const leavesNothing = confinement && (await this.probe()).sandbox?.name === "bubblewrap";
    return running && leavesNothing
      ? captureTogether(running, [shell, start, confinement], capture)
      : capture();
  }

  /** A profile can export a key that the policy had removed. The merged PATH stands, whatever the policy says. */
  #withoutExcluded(variables: Variables): Variables {
    return { ...this.#setup.config.shell.filterEnvironment(variables), PATH: variables.PATH || DEFAULT_PATH };
  }
}

/** Windows spells it `Path`, and a copy of the environment no longer ignores case. */
function withUpperCasePath(env: Variables): Variables {
  return Object.fromEntries(
    Object.entries(env).map(([name, value]) => [name.replace(/^path$/i, "PATH"), value]),
  );
}
