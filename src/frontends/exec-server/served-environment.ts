// This machine's side of the Environment port, for one client.
import { TiroError } from "../../base/errors.ts";
import type { Config, Machine, ProcessEnv } from "../../config/config.ts";
import { resolveUserPath, userFolder } from "../../config/homes.ts";
import { loadConfig } from "../../config/load-config.ts";
import { readSettings } from "../../config/schema.ts";
import { settingsSchema } from "../../config/settings.ts";
import { environmentFilter } from "../../config/shell-environment.ts";
import type { Environment } from "../../environment/environment.ts";
import { settleCutPatches } from "../../environment/local/cut-patches.ts";
import type { Installation } from "../../environment/local/installation.ts";
import { openLocalEnvironment } from "../../environment/local/local-environment.ts";
import { userShell } from "../../environment/local/shells.ts";
import { PROTOCOL } from "../../environment/remote/greeting.ts";
import type { ServerMethods } from "../../environment/remote/methods.ts";
import type { Handlers, Params } from "../../environment/remote/peer.ts";
import type { ResolvedPolicy } from "../../sandbox/resolve-policy.ts";
import { type OutputFile, SavedOutput } from "../../store/saved-output.ts";
import { type Client, ServedProcesses } from "./served-processes.ts";

type Opening = Params<ServerMethods, "open">;

interface Opened {
  readonly environment: Environment;
  readonly saved: SavedOutput;
}

export class ServedEnvironment {
  readonly #env: ProcessEnv;
  readonly #installation: Installation;
  readonly #processes: ServedProcesses;
  readonly #outputFiles = new Map<number, OutputFile>();
  #ownConfig: Config | undefined;
  #opened: Opened | undefined;

  readonly handlers: Handlers<ServerMethods> = {
    describe: (params) => this.#describe(params),
    open: (params) => this.#open(params),

    locate: ({ path }) => this.#environment.files.locate(path),
    exists: ({ path }) => this.#environment.files.exists(path),
    isFolder: ({ path }) => this.#environment.files.isFolder(path),
    read: ({ path, confinement }) => this.#environment.files.read(path, confinement),
    commit: ({ edits, confinement }) => this.#environment.files.commit(edits, confinement),

    enforcement: ({ confinement }) => this.#environment.enforcement(confinement),
    widen: ({ confinement, grant }) => this.#environment.widen(confinement, grant),
    findDenial: (evidence) => this.#environment.findDenial(evidence),

    spawn: (params) => this.#processes.spawn(this.#environment, params),
    type: ({ process, text }) => this.#processes.find(process)?.write?.(text),
    signal: ({ process, name }) => this.#processes.find(process)?.signal(name),
    kill: ({ process }) => this.#processes.kill(process),
    setHostLists: ({ process, hostLists }) => this.#processes.setHostLists(process, hostLists),

    appendOutput: ({ file, bytes }) => {
      this.#outputFile(file).append(bytes);
      this.#outputFile(file).close();
    },
    describeOutput: ({ file }) => this.#outputFile(file).describe(),
    discardOutput: () => this.#parts.saved.discard(),

    "checkpoints/begin": async (request) => (await this.#environment.checkpoints()).begin(request),
    "checkpoints/cover": async (request) => (await this.#environment.checkpoints()).cover(request),
    "checkpoints/finish": async (request) => (await this.#environment.checkpoints()).finish(request),
    "checkpoints/diff": async (request) => (await this.#environment.checkpoints()).diff(request),
    "checkpoints/list": async (request) => (await this.#environment.checkpoints()).list(request),
    "checkpoints/undo": async (request) => (await this.#environment.checkpoints()).undo(request),
    "checkpoints/redo": async (request) => (await this.#environment.checkpoints()).redo(request),
    "checkpoints/undos": async (request) => (await this.#environment.checkpoints()).undos(request),
    "checkpoints/drop": async (request) => (await this.#environment.checkpoints()).drop(request),
  };

  constructor(env: ProcessEnv, installation: Installation, client: () => Client) {
    this.#env = env;
    this.#installation = installation;
    this.#processes = new ServedProcesses(client);
  }

  async close(): Promise<void> {
    await this.#processes.killAll();
    await this.#opened?.environment.close();
  }

  get #parts(): Opened {
    if (!this.#opened) throw new TiroError("No environment is open. Call describe, and then open.");
    return this.#opened;
  }

  get #environment(): Environment {
    return this.#parts.environment;
  }

  #describe({ protocol, cwd = "." }: Params<ServerMethods, "describe">): Machine {
    if (protocol !== PROTOCOL) {
      throw new TiroError(
        `This server speaks protocol ${PROTOCOL}, not ${protocol}. Install the same version of Tiro on both machines.`,
      );
    }
    const env = this.#env;
    const config = loadConfig({ cwd: resolveUserPath(cwd, ".", env), env });
    this.#ownConfig = config;
    return {
      platform: process.platform,
      shell: userShell(env, process.platform),
      userHome: userFolder(env),
      temporaryFolder: env.TMPDIR,
      cwd: config.cwd,
      homes: config.homes,
      project: config.project,
    };
  }

  async #open(opening: Opening): Promise<ResolvedPolicy> {
    if (!this.#ownConfig || this.#opened) throw new TiroError("Call open once, after describe.");
    const config = underClientPolicy(this.#ownConfig, opening);
    const { environment, ...policy } = openLocalEnvironment(
      config,
      this.#env,
      this.#installation,
      opening.earlier,
    );
    this.#opened = { environment, saved: new SavedOutput(config.homes.tiro, opening.outputFolder) };
    const cutPatches = await settleCutPatches(config.homes.tiro);
    return { ...policy, warnings: [...policy.warnings, ...cutPatches.map(({ reason }) => reason)] };
  }

  #outputFile(id: number): OutputFile {
    const file = this.#outputFiles.get(id) ?? this.#parts.saved.newFile();
    this.#outputFiles.set(id, file);
    return file;
  }
}

/** The client's policy rules. This machine's own config adds what is to be hidden here: files, and variables. */
function underClientPolicy(own: Config, { sandboxPolicy, permissions, variableSettings }: Opening): Config {
  const layer = { kind: "user", source: "The client's config", table: variableSettings } as const;
  const clientFilter = environmentFilter(readSettings(settingsSchema, [layer]));
  const denied = {
    deniedPaths: [...permissions.deniedPaths, ...own.permissions.deniedPaths],
    deniedGlobs: [...permissions.deniedGlobs, ...own.permissions.deniedGlobs],
    // The client's limit on the search must not keep one of this machine's globs from matching.
    ...(own.permissions.deniedGlobs.length > 0 && { globScanMaxDepth: undefined }),
  };
  return {
    ...own,
    sandboxPolicy,
    permissions: { ...own.permissions, ...permissions, ...denied },
    shell: { ...own.shell, filterEnvironment: (env) => clientFilter(own.shell.filterEnvironment(env)) },
  };
}
