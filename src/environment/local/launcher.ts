import { join } from "node:path";
import { once } from "../../base/async.ts";
import { TiroError } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import { homeWriteError, makePrivateFolder } from "../../base/private-files.ts";
import closeDescriptors from "../../sandbox/close-descriptors.bash";
import type { Confinement } from "../../sandbox/confinement.ts";
import { openSandbox } from "../../sandbox/open-sandbox.ts";
import type { Launch, SandboxProbe } from "../../sandbox/sandbox.ts";
import type { TrustedPrograms } from "../../sandbox/trusted-programs.ts";
import type { ProcessRequest, RunningProcess } from "../environment.ts";
import { type Child, startInherited, startPiped } from "./child.ts";
import { FifoPool } from "./fifo-pool.ts";
import { Janitor, signalGroup } from "./janitor.ts";
import { placePlaceholders, restoreLinks } from "./protected-names.ts";

/** Starts programs on this machine, confined if asked, and sees to it that none outlives Tiro. */
export class Launcher {
  readonly #programs: TrustedPrograms;
  readonly #home: string;
  readonly #fifos: FifoPool;
  #janitor: Janitor | undefined;
  #probe: Promise<SandboxProbe> | undefined;
  #isClosed = false;

  constructor(programs: TrustedPrograms, tiroHome: string) {
    this.#programs = programs;
    this.#home = tiroHome;
    this.#fifos = new FifoPool(tiroHome, programs);
  }

  probe(): Promise<SandboxProbe> {
    this.#probe ??= openSandbox(this.#programs);
    return this.#probe;
  }

  async start(
    command: Launch,
    { confinement, io }: Pick<ProcessRequest, "confinement" | "io">,
  ): Promise<RunningProcess> {
    this.#prepareHome();
    const janitor = this.#liveJanitor();
    const commandId = randomHex(12);
    const wrapped = confinement ? await this.#confined(command, confinement) : this.#unconfined(command);
    const child = await this.#startChild(
      { ...wrapped, env: { ...wrapped.env, ...janitor.mark(commandId) } },
      io,
    );
    if (child.leadsGroup) janitor.watch(child.pid, child.exited);

    let isRunning = true;
    const signal = (name: NodeJS.Signals): void => {
      if (isRunning && child.leadsGroup) signalGroup(child.pid, name);
    };
    return {
      exited: child.exited.then((code) => {
        isRunning = false;
        return { code, repairs: confinement ? restoreLinks(confinement) : [] };
      }),
      write: child.write,
      signal,
      kill() {
        signal("SIGKILL");
        janitor.sweep(commandId);
      },
    };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#janitor?.close();
    this.#fifos.close();
    (await this.#probe)?.sandbox?.close();
  }

  /** A sandbox can mask the home, and show the saved output in it, only if they exist when it starts. */
  readonly #prepareHome = once(() => {
    try {
      makePrivateFolder(join(this.#home, "output"));
    } catch (error) {
      throw homeWriteError(this.#home, error);
    }
  });

  #bash(): string {
    const bash = this.#programs.find("bash");
    if (!bash)
      throw new TiroError("Tiro needs bash, outside every writable folder, to run commands. Install it.");
    return bash;
  }

  #liveJanitor(): Janitor {
    if (this.#isClosed) throw new TiroError("The thread has ended, and runs no more commands.");
    if (!this.#janitor || this.#janitor.isGone) {
      this.#janitor = new Janitor(this.#bash(), this.#programs.environment);
    }
    return this.#janitor;
  }

  async #confined(command: Launch, confinement: Confinement): Promise<Launch> {
    const { sandbox, problem } = await this.probe();
    if (!sandbox) throw new TiroError(`The command was not run, because ${problem}.`);
    await placePlaceholders(confinement, this.#liveJanitor());
    return sandbox.wrap(command, confinement);
  }

  #unconfined(command: Launch): Launch {
    // With -p, this first shell leaves BASH_ENV to the command's own.
    const launcher = [this.#bash(), "--norc", "-p", "-c", `${closeDescriptors}\nexec "$@"`, "tiro"];
    return { ...command, argv: [...launcher, ...command.argv] };
  }

  async #startChild(launch: Launch, io: ProcessRequest["io"]): Promise<Child> {
    switch (io.type) {
      case "inherit":
        return startInherited(launch);
      case "pipe":
        return startPiped(launch, await this.#fifos.take(), io.onOutput);
      case "terminal":
        return (await import("./terminal.ts")).startInTerminal(launch, io.onOutput);
    }
  }
}
