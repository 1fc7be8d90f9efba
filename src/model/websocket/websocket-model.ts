// The Model port over a WebSocket, for as long as the server takes one; after that, over HTTP.
import type { ProcessEnv } from "../../config/config.ts";
import { Fault, objectionToBody } from "../fault.ts";
import { HttpClient } from "../http/client.ts";
import { endpointUrl } from "../http/endpoint.ts";
import { proxyFor } from "../http/proxy.ts";
import type { HttpModel } from "../http-model.ts";
import type { Model, ModelEvent, ModelInfo, ModelRequest, RetryLimits } from "../model.ts";
import { routingHeaders } from "../responses/routing.ts";
import { downgraded, ResponsesWire } from "../responses/wire.ts";
import type { Notice, WireSettings } from "../wire.ts";
import { Attempt } from "./attempt.ts";
import { connect, Unusable } from "./connect.ts";
import { Connection, ConnectionFault } from "./connection.ts";
import { RunningResponse } from "./running-response.ts";
import { SpareConnection } from "./spare-connection.ts";
import { sendWarmUp } from "./warm-up.ts";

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
  readonly #spare = new SpareConnection();
  #timesClosed = 0;
  #breaksInARow = 0;
  #usesHttp = false;
  /** A warm-up that comes after a request, or after the end, is too late. */
  #isUntouched = true;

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
    this.#isUntouched = false;
    if (!this.#usesHttp && this.#breaksInARow >= BREAK_LIMIT) {
      yield this.#fallBack(`${BREAK_LIMIT} responses in a row broke off`);
    }
    while (!this.#usesHttp) {
      const hangUp = new AbortController();
      const attempt = new Attempt(this.#wire, request, hangUp.signal);
      try {
        return yield* this.#run(attempt, hangUp, signal);
      } catch (error) {
        signal.throwIfAborted();
        yield* this.#recover(error, attempt);
      }
    }
    yield* this.#httpModel.stream(request, signal);
  }

  warmUp(request: ModelRequest): void {
    if (!this.#isUntouched) return;
    this.#isUntouched = false;
    this.#spare.ready(async (signal, note) => {
      const connection = await this.#connect(request, signal);
      try {
        // A plain server gets its instructions in one message with what the first request adds.
        if (this.#settings.dialect === "full")
          await sendWarmUp(this.#wire, connection, request, signal, note);
        return connection;
      } catch (error) {
        connection.close();
        throw error;
      }
    });
  }

  post(path: string, body: unknown, signal: AbortSignal): Promise<unknown> {
    return this.#httpModel.post(path, body, signal);
  }

  close(): void {
    this.#timesClosed++;
    this.#isUntouched = false;
    this.#spare.close();
    this.#httpModel.close();
  }

  async *#run(attempt: Attempt, hangUp: AbortController, signal: AbortSignal): AsyncIterable<ModelEvent> {
    const { request } = attempt;
    const timesClosed = this.#timesClosed;
    const connection =
      (await this.#spare.take(request.threadId, signal)) ?? (await this.#connect(request, signal));
    const response = new RunningResponse(attempt, connection, hangUp);
    try {
      for await (const event of response.read(signal)) {
        // A response's own usage comes last, since it also tells how full the window is.
        if (event.type === "usage") yield* this.#spare.takeUnreported();
        yield event;
      }
    } finally {
      if (attempt.isComplete) this.#breaksInARow = 0;
      const isWanted = this.#spare.isVacant && !this.#usesHttp && timesClosed === this.#timesClosed;
      const mayDrain = isWanted && signal.aborted && !attempt.isComplete && this.#settings.responsesLite;
      if (mayDrain && connection.interrupt()) {
        this.#spare.ready((stop, note) => response.drain(stop, note));
      } else {
        response.stopReading();
        if (attempt.isComplete && isWanted) this.#spare.keep(connection);
        else connection.close();
      }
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
    this.#spare.close();
    return downgraded("websocket", reason);
  }

  async #connect(request: ModelRequest, signal: AbortSignal): Promise<Connection> {
    const { threadId } = request;
    const { provider } = this.#settings;
    const url = endpointUrl(provider, this.#wire.path);
    const headers = {
      "openai-beta": PROTOCOL,
      "session-id": threadId,
      "thread-id": threadId,
      ...routingHeaders(provider, request),
      ...(await this.#client.headers(signal)),
    };
    const destination = { url, headers, proxy: proxyFor(url, this.#env), timeoutMs: this.#connectTimeoutMs };
    const upgraded = await connect({ ...destination, deflates: true }, signal);
    return new Connection(upgraded, threadId, provider.streamIdleTimeoutMs);
  }
}
