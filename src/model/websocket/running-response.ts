// A response that can go on in the background after its reader has left.
import { abortable } from "../../base/async.ts";
import type { ModelEvent } from "../model.ts";
import type { Attempt } from "./attempt.ts";
import type { Connection } from "./connection.ts";

/** A server that has not ended an interrupted response by then is still generating, at the user's cost. */
const DRAIN_MS = 2000;

export class RunningResponse {
  readonly #connection: Connection;
  readonly #hangUp: AbortController;
  readonly #events: AsyncIterator<ModelEvent>;
  /** The read that is under way. */
  #next: Promise<IteratorResult<ModelEvent>> | undefined;

  /** `hangUp` holds the attempt's signal. */
  constructor(attempt: Attempt, connection: Connection, hangUp: AbortController) {
    this.#connection = connection;
    this.#hangUp = hangUp;
    this.#events = attempt.over(connection)[Symbol.asyncIterator]();
  }

  /** Throws the signal's reason as soon as it aborts, and leaves the rest for another reader. */
  async *read(signal: AbortSignal): AsyncIterable<ModelEvent> {
    for (;;) {
      signal.throwIfAborted();
      this.#next ??= this.#events.next();
      const step = await abortable(this.#next, signal);
      this.#next = undefined;
      if (step.done) return;
      yield step.value;
    }
  }

  /** Reads an interrupted response to its end, so that the next request can build on it. */
  async drain(signal: AbortSignal, note: (event: ModelEvent) => void): Promise<Connection> {
    const connection = this.#connection;
    const timer = setTimeout(() => connection.close(), DRAIN_MS);
    try {
      for await (const event of this.read(signal)) note(event);
      if (!connection.wasCutShort || !connection.last) throw new Error("the response was not cut short");
      connection.last.responseId = connection.responseId;
      return connection;
    } catch (error) {
      connection.close();
      throw error;
    } finally {
      clearTimeout(timer);
      this.stopReading();
    }
  }

  stopReading(): void {
    this.#hangUp.abort();
    this.#events.return?.().catch(() => {});
  }
}
