// The way to one environment, over one connection after another.
import { TiroError } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import { printableLine } from "../../base/printable.ts";
import type { Config, Machine, ProcessEnv, RemoteConfig } from "../../config/config.ts";
import { configOn, variableSettings } from "../../config/environments.ts";
import { readSettings } from "../../config/schema.ts";
import { settingsSchema } from "../../config/settings.ts";
import { environmentFilter } from "../../config/shell-environment.ts";
import type { Ruling } from "../../protocol/decisions.ts";
import type { Confinement } from "../../sandbox/confinement.ts";
import type { ResolvedPolicy } from "../../sandbox/resolve-policy.ts";
import { UnreachableError } from "../environment.ts";
import { Connection } from "./connection.ts";
import { connectorLaunch } from "./connector.ts";
import { PROTOCOL } from "./greeting.ts";
import type { ClientMethods, ServerMethods } from "./methods.ts";
import type { Params, Peer, Result } from "./peer.ts";
import type { RemoteProcesses } from "./remote-processes.ts";

export interface RemoteSetup {
  readonly id: string;
  readonly remote: RemoteConfig;
  /** These three are this machine's. */
  readonly config: Config;
  readonly env: ProcessEnv;
  readonly confinement: Confinement | undefined;
  decide(ruling: Ruling): void;
}

/** What the first connection found out. */
interface Findings {
  readonly machine: Machine;
  readonly config: Config;
  readonly policy: ResolvedPolicy;
}

export interface Connected extends Findings {
  readonly server: Peer<ClientMethods, ServerMethods>;
  readonly processes: RemoteProcesses;
}

export class Link {
  readonly #setup: RemoteSetup;
  readonly #outputFolder = randomHex(24);
  readonly #closings = new Set<Promise<void>>();
  #current: { readonly connection: Connection; readonly ready: Promise<Connected> } | undefined;
  #connected: Connected | undefined;
  #first: Findings | undefined;
  #isClosed = false;

  constructor(setup: RemoteSetup) {
    this.#setup = setup;
  }

  /** The connection in use, if one is up. */
  get live(): Connected | undefined {
    return this.#current?.connection.isOpen ? this.#connected : undefined;
  }

  /** Connects if need be. Calls that come meanwhile share the attempt. */
  async connect(): Promise<Connected> {
    if (this.#isClosed) throw new TiroError("The thread has ended, and runs no more commands.");
    if (this.#current?.connection.isOpen) return this.#current.ready;
    if (this.#current) this.#retire(this.#current.connection);

    const { id, remote, config, env, confinement, decide } = this.#setup;
    // The command can pass its variables on, as ssh's SendEnv does.
    const { model_providers } = readSettings(settingsSchema, config.layers);
    const withoutKeys = environmentFilter({ model_providers })(env);
    const launch = connectorLaunch(id, remote.command, withoutKeys, confinement);
    const connection = new Connection(id, launch, (reason) =>
      decide({ kind: "environment", by: "code", outcome: "lost", subject: id, reason }),
    );
    const ready = this.#prepare(connection).catch((error: unknown) => {
      this.#retire(connection);
      if (error instanceof UnreachableError || !(error instanceof TiroError)) throw error;
      throw new UnreachableError(`In the environment "${id}": ${printableLine(error.message)}`);
    });
    this.#connected = undefined;
    this.#current = { connection, ready };
    return ready;
  }

  /** Sent once: if the connection is lost before the reply, it fails. */
  async call<Name extends keyof ServerMethods>(
    method: Name,
    params: Params<ServerMethods, Name>,
  ): Promise<Result<ServerMethods, Name>> {
    return (await this.connect()).server.call(method, params);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.live?.server.notify("discardOutput", {});
    if (this.#current) this.#retire(this.#current.connection);
    await Promise.all(this.#closings);
  }

  #retire(connection: Connection): void {
    const closing = connection.close();
    this.#closings.add(closing);
    void closing.then(() => this.#closings.delete(closing));
  }

  async #prepare(connection: Connection): Promise<Connected> {
    const { id, remote, config: here, decide } = this.#setup;
    const server = await connection.greeted;
    const machine = await server.call("describe", { protocol: PROTOCOL, cwd: remote.cwd });
    const first = this.#first;
    if (first) checkSamePlace(first.machine, machine);

    const config = first?.config ?? configOn(here, id, machine);
    const { profile, deniedPaths, deniedGlobs, globScanMaxDepth, writableGit, network } = config.permissions;
    const policy = await server.call("open", {
      sandboxPolicy: config.sandboxPolicy,
      permissions: { profile, deniedPaths, deniedGlobs, globScanMaxDepth, writableGit, network },
      variableSettings: variableSettings(readSettings(settingsSchema, here.layers)),
      outputFolder: this.#outputFolder,
      earlier: first?.policy,
    });
    if (first) {
      const reason = "a call needed it";
      decide({ kind: "environment", by: "code", outcome: "reconnected", subject: id, reason });
    }
    this.#first ??= { machine, config, policy };
    this.#connected = { ...this.#first, server, processes: connection.processes };
    return this.#connected;
  }
}

/** The thread's confinement and its grants name paths, and would protect the wrong ones. */
function checkSamePlace(before: Machine, now: Machine): void {
  const placeOf = ({ cwd, homes }: Machine): string => `${cwd}, with ${homes.tiro} and ${homes.codex}`;
  if (placeOf(before) === placeOf(now)) return;
  throw new TiroError(
    `Its command now leads to ${placeOf(now)}, and no longer to ${placeOf(before)}. Resume the thread to work there.`,
  );
}
