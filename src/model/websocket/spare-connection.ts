// The connection that waits for the next step. A request beside a running one opens its own.
import { waitAtMost } from "../../base/async.ts";
import type { ModelEvent } from "../model.ts";
import type { Connection } from "./connection.ts";

/** A new connection costs less than a longer wait for this one. */
const PATIENCE_MS = 2000;

/** Gives a connection that can carry a request, or else throws, having closed it. `note` hears of its events. */
type Readying = (signal: AbortSignal, note: (event: ModelEvent) => void) => Promise<Connection>;

export class SpareConnection {
  #idle: Connection | undefined;
  #readying: { readonly done: Promise<void>; readonly stop: AbortController } | undefined;
  readonly #unreported: ModelEvent[] = [];

  get isVacant(): boolean {
    return !this.#idle && !this.#readying;
  }

  /** For a vacant place. */
  keep(connection: Connection): void {
    this.#idle = connection;
  }

  /** Runs in the background, for a vacant place. If it fails, the next request finds no connection. */
  ready(work: Readying): void {
    const stop = new AbortController();
    const note = (event: ModelEvent): void => {
      if (event.type === "usage" || event.type === "notice") this.#unreported.push(event);
    };
    const settle = (connection?: Connection): void => {
      if (stop.signal.aborted) connection?.close();
      else [this.#idle, this.#readying] = [connection, undefined];
    };
    this.#readying = { stop, done: work(stop.signal, note).then(settle, () => settle()) };
  }

  async take(threadId: string, signal: AbortSignal): Promise<Connection | undefined> {
    if (this.#readying) await waitAtMost(PATIENCE_MS, this.#readying.done, signal);
    signal.throwIfAborted();
    const idle = this.#idle;
    const fits = idle?.isOpen && idle.threadId === threadId;
    if (fits) this.#idle = undefined;
    this.close();
    return fits ? idle : undefined;
  }

  /** What the work in the background has cost, and what it noticed. */
  takeUnreported(): ModelEvent[] {
    return this.#unreported.splice(0);
  }

  close(): void {
    this.#readying?.stop.abort();
    this.#idle?.close();
    [this.#idle, this.#readying] = [undefined, undefined];
  }
}
