import { join } from "node:path";
import { once } from "../../base/async.ts";
import { TiroError } from "../../base/errors.ts";
import { homeWriteError, makePrivateFolder } from "../../base/private-files.ts";
import type { ProcessEnv } from "../../config/config.ts";
import { withCleanDescriptors } from "../../sandbox/clean-descriptors.ts";
import type { Confinement } from "../../sandbox/confinement.ts";
import { expandGlobs } from "../../sandbox/globs.ts";
import { openSandbox } from "../../sandbox/open-sandbox.ts";
import type { Launch, SandboxProbe } from "../../sandbox/sandbox.ts";
import type { TrustedPrograms } from "../../sandbox/trusted-programs.ts";
import type { RunningProcess } from "../environment.ts";
import type { CommandProxy } from "./command-proxy.ts";
import { Commons, type Lease } from "./commons.ts";
import { FifoPool } from "./fifo-pool.ts";
import { Janitor, signalGroup, threadEndedError } from "./janitor.ts";
import { type Launcher, type LaunchOptions, sandboxFor } from "./launcher.ts";
import { placePlaceholders, restoreLinks } from "./protected-names.ts";
import { type Start, Starter } from "./starter.ts";

export class UnixLauncher implements Launcher {
  readonly #programs: TrustedPrograms;
  readonly #home: string;
  readonly #env: ProcessEnv;
  readonly #commons: Commons;
  readonly #fifos: Lease<FifoPool>;
  readonly #starter: Starter;
  #janitor: Janitor | undefined;
  #probe: Promise<SandboxProbe> | undefined;
  #isClosed = false;

  /** `env` is Tiro's own, which may name the user's proxy. */
  constructor(programs: TrustedPrograms, tiroHome: string, env: ProcessEnv, commons = new Commons()) {
    this.#programs = programs;
    this.#home = tiroHome;
    this.#env = env;
    this.#commons = commons;
    const mkfifo = programs.find("mkfifo");
    this.#fifos = commons.fifos.take([tiroHome, mkfifo], () => new FifoPool(tiroHome, mkfifo));
    this.#starter = new Starter(this.#fifos.value);
  }

  probe(): Promise<SandboxProbe> {
    this.#probe ??= openSandbox(this.#programs, process.platform, this.#commons.setups);
    return this.#probe;
  }

  async start(command: Launch, options: LaunchOptions, signal?: AbortSignal): Promise<RunningProcess> {
    this.#prepareHome();
    // It starts up while the sandbox is probed.
    this.#liveJanitor();
    const proxy = await this.#openProxy(options);
    try {
      const start = options.confinement
        ? await this.#confined(command, options.confinement, options.io, proxy)
        : { whole: () => withCleanDescriptors(this.#bash(), command) };
      signal?.throwIfAborted();
      const running = await this.#startWatched(start, options);
      if (proxy) void running.exited.then(proxy.close);
      return running;
    } catch (error) {
      proxy?.close();
      throw error;
    }
  }

  // A second close would hit descriptors that are another thread's by then.
  readonly close = once(async (): Promise<void> => {
    this.#isClosed = true;
    await this.#starter.close();
    await this.#janitor?.close();
    await this.#fifos.release();
    (await this.#probe)?.sandbox?.close();
  });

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
    if (this.#isClosed) throw threadEndedError();
    if (!this.#janitor || this.#janitor.isGone) {
      this.#janitor = new Janitor(this.#bash(), this.#programs.environment, this.#commons.janitors);
    }
    return this.#janitor;
  }

  async #openProxy({ confinement, proxy }: LaunchOptions): Promise<CommandProxy | undefined> {
    if (confinement?.network !== "proxy" || !proxy) return undefined;
    const { listen } = sandboxFor(await this.probe(), confinement);
    if (!listen) return undefined;
    const { commandProxy } = await import("./command-proxy.ts");
    return commandProxy(await listen(), proxy, this.#env);
  }

  async #confined(
    command: Launch,
    confinement: Confinement,
    io: LaunchOptions["io"],
    proxy: CommandProxy | undefined,
  ): Promise<Start> {
    const sandbox = sandboxFor(await this.probe(), confinement);
    if (sandbox.needsPlaceholders) await placePlaceholders(confinement, this.#liveJanitor());
    const inner = proxy ? { ...command, env: { ...command.env, ...proxy.variables } } : command;
    const expanded = expandGlobs(confinement);
    return {
      stages: io.type === "pipe" ? sandbox.wrapInStages?.(inner, expanded) : undefined,
      whole: () => sandbox.wrap(inner, expanded, proxy?.port),
    };
  }

  async #startWatched(start: Start, { confinement, io }: LaunchOptions): Promise<RunningProcess> {
    const janitor = this.#liveJanitor();
    const { child, commandId } = await this.#starter.start(start, io, janitor);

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
      resize: child.resize,
      signal,
      kill() {
        signal("SIGKILL");
        janitor.sweep(commandId);
      },
    };
  }
}
