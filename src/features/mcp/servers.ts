// The servers of one thread, or of one request.
import { isDeepStrictEqual } from "node:util";
import { TiroError } from "../../base/errors.ts";
import type { Commons } from "../../environment/local/commons.ts";
import type { Janitor } from "../../environment/local/janitor.ts";
import { writableRoots } from "../../sandbox/confinement.ts";
import { type Report, Server } from "./server.ts";
import type { ServerSettings } from "./settings.ts";
import type { Site } from "./transports.ts";

export class Servers {
  /** Where a server would start now. */
  readonly place: () => Omit<Site, "janitor">;
  readonly #report: Report;
  readonly #commons: Commons | undefined;
  readonly #stopping: Promise<void>[] = [];
  #servers: readonly Server[] = [];
  readonly #watchers: (() => void)[] = [];
  #revision = 0;
  #isClosed = false;
  #cwd: string | undefined;
  #janitor: Janitor | undefined;

  constructor(place: () => Omit<Site, "janitor">, report: Report, commons?: Commons) {
    this.place = place;
    this.#commons = commons;
    this.#report = report;
  }

  get all(): readonly Server[] {
    return this.#servers;
  }

  get enabled(): Server[] {
    return this.#servers.filter(({ settings }) => settings.isEnabled);
  }

  named(name: string): Server {
    const server = this.enabled.find((other) => other.name === name);
    if (server) return server;
    const names = this.enabled.map((other) => other.name).join(", ") || "none";
    throw new TiroError(`No MCP server named ${name} is on. The servers are: ${names}.`);
  }

  /** Keeps the servers whose settings are as before, and stops the others. It starts none. */
  adopt(wanted: readonly ServerSettings[]): void {
    const { cwd } = this.place();
    const former = this.#servers;
    const site = (): Site => ({ ...this.place(), janitor: () => this.#liveJanitor() });
    const isKept = ({ settings }: Server, other: ServerSettings): boolean =>
      isDeepStrictEqual({ ...settings, layers: [] }, { ...other, layers: [] }) &&
      (cwd === this.#cwd || other.transport.type === "http" || other.transport.cwd !== null);
    this.#servers = wanted.map(
      (settings) =>
        former.find((server) => isKept(server, settings)) ??
        new Server(settings, site, this.#report, () => this.#changed()),
    );
    this.#cwd = cwd;
    this.#changed();
    for (const server of former) if (!this.#servers.includes(server)) this.#stopping.push(server.close());
  }

  retryFailed(): void {
    for (const server of this.enabled) if (server.error) void server.start();
  }

  /** Waits until the servers or their states are past revision `since`. Undefined once they are closed. */
  async nextRevision(since: number | undefined): Promise<number | undefined> {
    if (since === this.#revision && !this.#isClosed)
      await new Promise<void>((resolve) => this.#watchers.push(resolve));
    return this.#isClosed ? undefined : this.#revision;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.adopt([]);
    await Promise.all(this.#stopping);
    await this.#janitor?.close();
  }

  #changed(): void {
    this.#revision++;
    for (const wake of this.#watchers.splice(0)) wake();
  }

  async #liveJanitor(): Promise<Janitor> {
    const { Janitor } = await import("../../environment/local/janitor.ts");
    const { TrustedPrograms } = await import("../../sandbox/trusted-programs.ts");
    if (this.#janitor && !this.#janitor.isGone) return this.#janitor;
    const { env, exposure } = this.place();
    const confinement = exposure();
    const programs = new TrustedPrograms(env.PATH, confinement ? writableRoots(confinement) : []);
    const bash = programs.find("bash");
    if (!bash) throw new TiroError("Tiro needs bash, outside every writable folder, to run it. Install bash");
    this.#janitor = new Janitor(bash, programs.environment, this.#commons?.janitors);
    return this.#janitor;
  }
}
