// The engine behind an app server, as a `Client`. It speaks the `tiro/` methods.
import * as v from "valibot";
import type WebSocket from "ws";
import { waitAtMost } from "../../base/async.ts";
import { TiroError } from "../../base/errors.ts";
import { VERSION } from "../../base/version.ts";
import type { ProcessEnv } from "../../config/config.ts";
import type { Client, EngineRequests } from "../../protocol/client.ts";
import type { Event, ThreadInfo } from "../../protocol/events.ts";
import type { ConfigRequest, ThreadRequest } from "../../protocol/requests.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import { RemoteThread } from "./remote-thread.ts";
import { dial } from "./transport/dial.ts";

const FAREWELL_MS = 1000;
const LOST =
  "The connection to the app server is lost. Its turns go on: connect again, and resume the thread.";

const Message = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    id: v.nullish(v.number()),
    result: v.optional(v.unknown()),
    error: v.optional(v.object({ message: v.string() })),
    method: v.optional(v.string()),
    params: v.optional(v.unknown()),
  }),
);
// Past their envelopes, events and results are taken at the server's word, as those of a local engine are.
const Delivery = v.object({ threadId: v.string(), event: v.optional(v.looseObject({ type: v.string() })) });
const Started = v.object({ info: v.looseObject({ id: v.string() }) });

export interface RemoteClient extends Client {
  readonly serverVersion: string;
  /** Resolves when the connection has ended, whichever side ended it. */
  readonly closed: Promise<void>;
  /** Any method of the server. */
  call(method: string, params: object): Promise<unknown>;
  /** Leaves the server. Turns that are running there go on. */
  close(): Promise<void>;
}

/** `url` is ws://, wss:// or unix://. */
export async function connectClient(
  url: string,
  token: string | undefined,
  env: ProcessEnv = process.env,
): Promise<RemoteClient> {
  const client = new SocketClient(await dial(url, token, env));
  try {
    await client.initialize();
    return client;
  } catch (error) {
    await client.close();
    throw error;
  }
}

interface Waiting {
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

class SocketClient implements RemoteClient {
  serverVersion = "";
  readonly closed: Promise<void>;
  readonly #socket: WebSocket;
  readonly #waiting = new Map<number, Waiting>();
  readonly #threads = new Map<string, RemoteThread>();
  #callCount = 0;
  #isLeaving = false;

  constructor(socket: WebSocket) {
    this.#socket = socket;
    socket.on("message", (data) => this.#receive(String(data))).on("error", () => socket.terminate());
    this.closed = new Promise((resolve) => socket.on("close", resolve)).then(() => this.#onClosed());
  }

  async initialize(): Promise<void> {
    const result = await this.call("initialize", { clientInfo: { name: "tiro", version: VERSION } });
    if (!v.is(v.object({ tiroVersion: v.string() }), result))
      throw new TiroError("That server is not Tiro. Start one with `tiro app-server --listen URL`.");
    this.serverVersion = result.tiroVersion;
  }

  request<Name extends keyof EngineRequests>(
    name: Name,
    params: EngineRequests[Name]["params"],
  ): Promise<EngineRequests[Name]["result"]> {
    return this.call("tiro/request", { name, params }) as Promise<EngineRequests[Name]["result"]>;
  }

  startThread(config: ConfigRequest, request: ThreadRequest): Promise<ThreadHandle> {
    return new Promise((resolve, reject) => {
      // The thread's first events can follow in the same tick as this answer.
      const adopt = (result: unknown): void => {
        const info = v.parse(Started, result).info as unknown as ThreadInfo;
        const thread = new RemoteThread(info, (method, params) => this.call(method, params));
        this.#threads.get(info.id)?.end();
        this.#threads.set(info.id, thread);
        resolve(thread);
      };
      this.#send("tiro/thread/start", { config, request }, { resolve: adopt, reject });
    });
  }

  async close(): Promise<void> {
    this.#isLeaving = true;
    this.#socket.close();
    await waitAtMost(FAREWELL_MS, this.closed);
    this.#socket.terminate();
    await this.closed;
  }

  call(method: string, params: object): Promise<unknown> {
    return new Promise((resolve, reject) => this.#send(method, params, { resolve, reject }));
  }

  #send(method: string, params: object, waiting: Waiting): void {
    if (this.#socket.readyState !== this.#socket.OPEN) throw new TiroError(LOST);
    const id = ++this.#callCount;
    this.#waiting.set(id, waiting);
    this.#socket.send(JSON.stringify({ id, method, params }));
  }

  #receive(text: string): void {
    try {
      const { id, result, error, method, params } = v.parse(Message, text);
      if (method !== undefined) this.#deliver(method, params);
      else if (typeof id === "number") this.#settle(id, result, error?.message);
    } catch {
      // Nothing that follows an unreadable message can be relied on.
      this.#socket.terminate();
    }
  }

  #settle(id: number, result: unknown, failure: string | undefined): void {
    const waiting = this.#waiting.get(id);
    if (failure === undefined) waiting?.resolve(result);
    else waiting?.reject(new TiroError(failure));
    this.#waiting.delete(id);
  }

  #deliver(method: string, params: unknown): void {
    if (method !== "tiro/thread/event" && method !== "tiro/thread/ended") return;
    const { threadId, event } = v.parse(Delivery, params);
    const thread = this.#threads.get(threadId);
    if (event) {
      thread?.receive(event as Event);
      return;
    }
    thread?.end();
    this.#threads.delete(threadId);
  }

  #onClosed(): void {
    for (const waiting of this.#waiting.values()) waiting.reject(new TiroError(LOST));
    for (const thread of this.#threads.values()) {
      if (!this.#isLeaving) thread.receive({ type: "warning", message: LOST });
      thread.end();
    }
    this.#waiting.clear();
    this.#threads.clear();
  }
}
