// The Model port over a WebSocket, for as long as the server takes one; after that, over HTTP.
import type { ProcessEnv } from "../../config/config.ts";
import { Fault, objectionToBody } from "../fault.ts";
import { HttpClient } from "../http/client.ts";
import { endpointUrl } from "../http/endpoint.ts";
import { proxyFor } from "../http/proxy.ts";
import type { HttpModel } from "../http-model.ts";
import type { Model, ModelEvent, ModelInfo, ModelRequest, RetryLimits } from "../model.ts";
import { downgraded, ResponsesWire } from "../responses/wire.ts";
import type { Notice, WireSettings } from "../wire.ts";
import { Attempt } from "./attempt.ts";
import { connect, Unusable } from "./connect.ts";
import { Connection, ConnectionFault } from "./connection.ts";

const PROTOCOL = "responses_websockets=2026-02-06";
/** The WebSocket is given up once this many responses in a row have broken off. */
const BREAK_LIMIT = 2;

export function withWebSocket(httpModel: HttpModel, settings: WireSettings, env: ProcessEnv): Model {
  const { websocket, auth } = settings.provider;
  if (!websocket || auth.type === "missing") return httpModel;
  return new WebSocketModel(httpModel, settings, env, websocket.connectTimeoutMs);
}

class WebSocketModel implements Model {
  readonly info: ModelInfo;
  readonly retryLimits: RetryLimits;
  readonly #httpModel: HttpModel;
  readonly #settings: WireSettings;
  readonly #env: ProcessEnv;
  readonly #connectTimeoutMs: number;
  readonly #wire: ResponsesWire;
  /** Sends nothing. It knows the provider's headers, and which secrets a message must not repeat. */
  readonly #client: HttpClient;
  /** The connection that waits for the next step. A request beside a running one opens its own. */
  #idle: Connection | undefined;
  #timesClosed = 0;
  #breaksInARow = 0;
  #usesHttp = false;

  constructor(httpModel: HttpModel, settings: WireSettings, env: ProcessEnv, connectTimeoutMs: number) {
    this.info = httpModel.info;
    this.retryLimits = httpModel.retryLimits;
    this.#httpModel = httpModel;
    this.#settings = settings;
    this.#env = env;
    this.#connectTimeoutMs = connectTimeoutMs;
    this.#wire = new ResponsesWire(settings);
    this.#client = new HttpClient(settings.provider, env);
  }

  async *stream(request: ModelRequest, signal: AbortSignal): AsyncIterable<ModelEvent> {
    signal.throwIfAborted();
    if (!this.#usesHttp && this.#breaksInARow >= BREAK_LIMIT) {
      yield this.#fallBack(`${BREAK_LIMIT} responses in a row broke off`);
    }
    while (!this.#usesHttp) {
      const attempt = new Attempt(this.#wire, request, signal);
      try {
        return yield* this.#run(attempt);
      } catch (error) {
        signal.throwIfAborted();
        yield* this.#recover(error, attempt);
      }
    }
    yield* this.#httpModel.stream(request, signal);
  }

  post(path: string, body: unknown, signal: AbortSignal): Promise<unknown> {
    return this.#httpModel.post(path, body, signal);
  }

  close(): void {
    this.#timesClosed++;
    this.#takeIdle()?.close();
    this.#httpModel.close();
  }

  async *#run(attempt: Attempt): AsyncIterable<ModelEvent> {
    const timesClosed = this.#timesClosed;
    const connection = await this.#connectionFor(attempt.request.threadId, attempt.signal);
    try {
      yield* attempt.over(connection);
    } finally {
      if (attempt.isComplete) this.#breaksInARow = 0;
      const isWanted = !this.#idle && !this.#usesHttp && timesClosed === this.#timesClosed;
      if (attempt.isComplete && isWanted) this.#idle = connection;
      else connection.close();
    }
  }

  /**
   * Returns if the request is to be sent again at once, which is only while nothing of a response has been
   * passed on. Each case uses up a kept connection, the transport or a field, so the repeats end.
   */
  #recover(error: unknown, attempt: Attempt): Notice[] {
    if (!(error instanceof Fault)) throw error;
    const explained = this.#client.explain(error, this.#wire.path);
    if (error instanceof Unusable) return [this.#fallBack(explained.message)];
    if (error instanceof ConnectionFault) return this.#recoverConnection(error, explained, attempt);

    if (attempt.hasOutput || error.failure.kind !== "rejected") throw explained;
    // A token can expire while its connection is open. Over HTTP, its command is run again.
    if (error.details.status === 401 && this.#settings.provider.auth.type === "command") {
      return [this.#fallBack(explained.message)];
    }
    const objection = objectionToBody(error);
    const notice = objection !== undefined && this.#wire.giveUp(objection, attempt.request);
    if (!notice) throw explained;
    return [notice];
  }

  #recoverConnection(fault: ConnectionFault, explained: Error, attempt: Attempt): Notice[] {
    if (attempt.hasOutput || fault.reason === "stalled") {
      this.#breaksInARow++;
      throw explained;
    }
    if (!attempt.isOnKeptConnection) return [this.#fallBack(explained.message)];
    if (fault.reason === "closed") return [];
    return [downgraded("previous_response_id", `the server answered ${fault.details.words}`)];
  }

  #fallBack(reason: string): Notice {
    this.#usesHttp = true;
    this.#takeIdle()?.close();
    return downgraded("websocket", reason);
  }

  async #connectionFor(threadId: string, signal: AbortSignal): Promise<Connection> {
    const idle = this.#takeIdle();
    if (idle?.isOpen && idle.threadId === threadId) return idle;
    idle?.close();

    const { provider } = this.#settings;
    const url = endpointUrl(provider, this.#wire.path);
    const headers = {
      "openai-beta": PROTOCOL,
      "session-id": threadId,
      "thread-id": threadId,
      ...(await this.#client.headers(signal)),
    };
    const destination = { url, headers, proxy: proxyFor(url, this.#env), timeoutMs: this.#connectTimeoutMs };
    return new Connection(await connect(destination, signal), threadId, provider.streamIdleTimeoutMs);
  }

  #takeIdle(): Connection | undefined {
    const idle = this.#idle;
    this.#idle = undefined;
    return idle;
  }
}
