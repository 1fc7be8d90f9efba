import { abortable } from "../../base/async.ts";
import { TiroError } from "../../base/errors.ts";
import type { Destination, HostRuling, ProxyPolicy } from "../../sandbox/proxy/proxy-policy.ts";
import {
  type ProcessExit,
  type ProcessRequest,
  type RunningProcess,
  UnreachableError,
} from "../environment.ts";
import type { ClientMethods, ServerMethods } from "./methods.ts";
import type { Handlers, Peer } from "./peer.ts";

// What ssh itself exits with when it loses its connection.
const LOST_EXIT_CODE = 255;
const KILL_WAIT_MS = 5000;
const UNCONFIRMED = "A command on another machine was told to end, and that machine has not confirmed it.";
const STALLED = "The other machine is not answering, so this was not sent. Try again in a moment.";

type Server = Peer<ClientMethods, ServerMethods>;

interface Tracked {
  readonly server: Server;
  readonly proxy: ProxyPolicy | undefined;
  /** Aborts when the process ends. */
  readonly life: AbortController;
  onOutput(chunk: Buffer): unknown;
  onExit(exit: ProcessExit): void;
}

/** The processes at the other end of one connection. */
export class RemoteProcesses {
  readonly #running = new Map<number, Tracked>();
  #lastId = 0;

  readonly handlers: Handlers<ClientMethods> = {
    output: ({ process, bytes }) => void this.#running.get(process)?.onOutput(bytes),
    exited: ({ process, ...exit }) => this.#finish(process, exit),
    askAboutHost: ({ process, destination }) => this.#askAbout(process, destination),
    ruledOnHost: ({ process, destination, ruling }) =>
      this.#running.get(process)?.proxy?.onRuling(destination, ruling),
  };

  async spawn(server: Server, request: ProcessRequest, signal: AbortSignal): Promise<RunningProcess> {
    const { command, cwd, variables, confinement, proxy, distrustsWorkspace, io } = request;
    if (io.type === "inherit" || io.type === "separate")
      throw new TiroError("A command on another machine cannot use Tiro's streams.");
    signal.throwIfAborted();
    const process = ++this.#lastId;
    const exited = new Promise<ProcessExit>((onExit) => {
      this.#running.set(process, {
        server,
        proxy,
        life: new AbortController(),
        onOutput: io.onOutput,
        onExit,
      });
    });

    const start = { process, command, cwd, variables, confinement, distrustsWorkspace, io: io.type };
    try {
      await abortable(server.call("spawn", { ...start, hostLists: proxy?.network() }), signal);
    } catch (error) {
      server.notify("kill", { process });
      this.#finish(process, { code: LOST_EXIT_CODE, repairs: [] });
      throw error;
    }
    return {
      exited,
      write: io.type === "terminal" ? (text) => server.notify("type", { process, text }) : undefined,
      signal: (name) => server.notify("signal", { process, name }),
      kill: () => this.#kill(server, process),
    };
  }

  loseAll(explanation: string): void {
    for (const process of [...this.#running.keys()])
      this.#finish(process, { code: LOST_EXIT_CODE, repairs: [], lost: explanation });
  }

  /** An interrupt does not wait until a silent connection counts as lost, nor does what ends the turn after it. */
  #kill(server: Server, process: number): void {
    server.notify("kill", { process });
    const giveUp = (): void => {
      if (!this.#running.has(process)) return;
      server.stall(new UnreachableError(STALLED));
      this.#finish(process, { code: LOST_EXIT_CODE, repairs: [], lost: UNCONFIRMED });
    };
    setTimeout(giveUp, KILL_WAIT_MS).unref();
  }

  #finish(process: number, exit: ProcessExit): void {
    const tracked = this.#running.get(process);
    this.#running.delete(process);
    tracked?.life.abort();
    tracked?.onExit(exit);
  }

  async #askAbout(process: number, destination: Destination): Promise<HostRuling> {
    const asker = this.#running.get(process);
    if (!asker?.proxy) return { isAllowed: false, reason: "the command has ended" };
    const ruling = await asker.proxy.askAbout(destination, asker.life.signal);
    // The answer may have saved a rule, which holds for every command.
    for (const [id, { server, proxy }] of this.#running)
      if (proxy) server.notify("setHostLists", { process: id, hostLists: proxy.network() });
    return ruling;
  }
}
