import { setMaxListeners } from "node:events";
import { once, waitAtMost } from "../../base/async.ts";
import { TiroError } from "../../base/errors.ts";
import type { ConfigRequest } from "../../protocol/requests.ts";
import { ClientCommands } from "./client-commands.ts";
import { Connection, type Link, type Request } from "./connection.ts";
import { METHODS } from "./methods/all.ts";
import type { Belongings, ServerControl, Services } from "./methods/method.ts";
import { LoadedThreads } from "./threads/loaded-threads.ts";
import { McpStartups } from "./threads/mcp-startups.ts";
import { Queues } from "./threads/queues.ts";
import { UnreadTurns } from "./threads/unread-turns.ts";

// A request can wait for what may never come, such as a login in the browser.
const LAST_ANSWERS_MS = 2000;

/** What all clients share, whichever way they came in. */
export class Server implements ServerControl {
  /** Resolves when every thread is closed and every request is answered. */
  readonly stopped: Promise<void>;
  readonly #config: ConfigRequest;
  readonly #services: Omit<Services, "config">;
  readonly #connections = new Set<Connection>();
  readonly #stopping = new AbortController();
  #isDraining = false;
  #onStopped = (): void => {};

  constructor({ engine, homes, config }: Pick<Services, "engine" | "homes" | "config">) {
    const broadcast = (method: string, params: object): void => {
      for (const connection of this.#connections) connection.notify(method, params);
    };
    const threads = new LoadedThreads(engine, homes.tiro, broadcast);
    const stopping = this.#stopping.signal;
    setMaxListeners(0, stopping);
    const queues = new Queues(homes.tiro, threads, broadcast, stopping);
    threads.observers.push(queues, new UnreadTurns(homes.tiro, broadcast));
    this.#config = config;
    this.#services = {
      server: this,
      engine,
      homes,
      featureSwitches: new Map(),
      threads,
      queues,
      mcpStartups: new McpStartups(broadcast),
      broadcast,
      stopping,
    };
    this.stopped = new Promise((resolve) => {
      this.#onStopped = resolve;
    });
  }

  get isDraining(): boolean {
    return this.#isDraining;
  }

  get connections(): ReadonlySet<Connection> {
    return this.#connections;
  }

  connect(link: Link): Connection {
    const own = {
      commands: new ClientCommands(),
      processes: new ClientCommands(),
      cancellations: new Map(),
      watches: new Map(),
      searches: new Map(),
    };
    const connection: Connection = new Connection(link, (request) =>
      this.#dispatch(request, connection, own),
    );
    this.#connections.add(connection);
    setMaxListeners(0, connection.closed);
    connection.closed.addEventListener("abort", () => {
      this.#connections.delete(connection);
      this.#services.threads.forget(connection);
    });
    return connection;
  }

  /** Starts no new turn, and stops once the running ones have ended. */
  async drain(): Promise<void> {
    this.#isDraining = true;
    this.#services.engine.drain();
    await this.#services.threads.idle();
    await this.stop();
  }

  /** Interrupts whatever runs. */
  readonly stop = once(async (): Promise<void> => {
    this.#isDraining = true;
    this.#stopping.abort();
    await this.#services.threads.closeAll();
    const answers = [...this.#connections].map((connection) => connection.answered());
    await waitAtMost(LAST_ANSWERS_MS, Promise.all(answers));
    const cutShort = new TiroError("The server shut down before this was done. It may have taken effect.");
    for (const connection of this.#connections) connection.refuseOpen(cutShort);
    this.#onStopped();
  });

  #dispatch({ id, method, params, reply }: Request, connection: Connection, own: Belongings): unknown {
    if (!connection.client && method !== "initialize") throw new TiroError("Not initialized");
    if (this.#stopping.signal.aborted) throw new TiroError("The server is shutting down.");
    const run = Object.hasOwn(METHODS, method) ? METHODS[method] : undefined;
    if (!run) throw new TiroError(`Invalid request: unknown variant \`${method}\`. Tiro has no such method.`);
    const config = { ...this.#config, featureDefaults: Object.fromEntries(this.#services.featureSwitches) };
    return run(params, { ...this.#services, ...own, config, connection, requestId: id, reply });
  }
}
