import { TiroError } from "../../base/errors.ts";
import type { Environment, RunningProcess } from "../../environment/environment.ts";
import type { ClientMethods, ServerMethods } from "../../environment/remote/methods.ts";
import type { Params, Peer } from "../../environment/remote/peer.ts";
import type { HostLists, ProxyPolicy } from "../../sandbox/proxy/proxy-policy.ts";

export type Client = Peer<ServerMethods, ClientMethods>;

type Spawning = Params<ServerMethods, "spawn">;

interface Served {
  /** Aborts when the process is to be killed, which may be before it has started. */
  readonly wanted: AbortController;
  hostLists: HostLists | undefined;
  running?: RunningProcess;
}

/** The client's processes, by the numbers that it gave them. */
export class ServedProcesses {
  readonly #client: () => Client;
  readonly #byId = new Map<number, Served>();
  readonly #lives = new Set<Promise<void>>();

  constructor(client: () => Client) {
    this.#client = client;
  }

  async spawn(environment: Environment, spawning: Spawning): Promise<void> {
    const { process, hostLists } = spawning;
    if (this.#byId.has(process)) throw new TiroError(`There is a process ${process} already.`);
    const served: Served = { wanted: new AbortController(), hostLists };
    this.#byId.set(process, served);

    const started = this.#start(environment, spawning, served);
    const life = started
      .then(async ({ exited }) => this.#client().notify("exited", { process, ...(await exited) }))
      // A failure to start is the reply to the call.
      .catch(() => {})
      .finally(() => {
        this.#byId.delete(process);
        this.#lives.delete(life);
      });
    this.#lives.add(life);
    await started;
  }

  find(process: number): RunningProcess | undefined {
    return this.#byId.get(process)?.running;
  }

  kill(process: number): void {
    const served = this.#byId.get(process);
    served?.wanted.abort();
    served?.running?.kill();
  }

  setHostLists(process: number, hostLists: HostLists): void {
    const served = this.#byId.get(process);
    if (served) served.hostLists = hostLists;
  }

  /** Waits for their ends, at which what they did to protected links is undone. */
  async killAll(): Promise<void> {
    for (const process of this.#byId.keys()) this.kill(process);
    await Promise.all(this.#lives);
  }

  async #start(environment: Environment, spawning: Spawning, served: Served): Promise<RunningProcess> {
    const { process, hostLists, io, ...request } = spawning;
    const client = this.#client();
    const onOutput = (bytes: Buffer): Promise<void> | undefined => {
      client.notify("output", { process, bytes });
      return client.backlog();
    };
    const proxy: ProxyPolicy | undefined = hostLists && {
      network: () => served.hostLists ?? hostLists,
      askAbout: (destination) => client.call("askAboutHost", { process, destination }),
      onRuling: (destination, ruling) => client.notify("ruledOnHost", { process, destination, ruling }),
    };
    const { signal } = served.wanted;
    served.running = await environment.spawn({ ...request, proxy, io: { type: io, onOutput } }, signal);
    if (signal.aborted) served.running.kill();
    return served.running;
  }
}
