// The Model port over HTTP: a wire's bytes, carried by a client.
import type { ProviderConfig } from "../config/config.ts";
import type { HistoryEntry } from "../protocol/history.ts";
import { brokenReply, Fault, objectionToBody } from "./fault.ts";
import { headroomIn } from "./headroom.ts";
import { byteLength, type HttpClient } from "./http/client.ts";
import { readFrames } from "./http/frames.ts";
import { parseJson } from "./json.ts";
import { KeepAliveLimit } from "./keep-alive.ts";
import { mediaSent } from "./media.ts";
import {
  type Model,
  ModelError,
  type ModelEvent,
  type ModelInfo,
  type ModelRequest,
  type RetryLimits,
} from "./model.ts";
import { wellFormedJson } from "./request-body.ts";
import { estimateUsage } from "./usage.ts";
import type { Wire } from "./wire.ts";

/** Room for a large image in base64. */
const LONGEST_SIDE_ANSWER = 64 * 1024 * 1024;

export class HttpModel implements Model {
  readonly info: ModelInfo;
  readonly retryLimits: RetryLimits;
  readonly #auth: ProviderConfig["auth"];
  readonly #idleTimeoutMs: number;
  readonly #wire: Wire;
  readonly #client: HttpClient;

  constructor(info: ModelInfo, provider: ProviderConfig, wire: Wire, client: HttpClient) {
    this.info = info;
    this.retryLimits = { request: provider.requestMaxRetries, stream: provider.streamMaxRetries };
    this.#auth = provider.auth;
    this.#idleTimeoutMs = provider.streamIdleTimeoutMs;
    this.#wire = wire;
    this.#client = client;
  }

  async *stream(request: ModelRequest, signal: AbortSignal): AsyncIterable<ModelEvent> {
    signal.throwIfAborted();
    if (this.#auth.type === "missing") throw new ModelError({ kind: "rejected" }, this.#auth.message);
    let hasOutput = false;
    try {
      for await (const event of this.#attempt(request, signal)) {
        // Frames that had already arrived must not start a tool after an interrupt.
        signal.throwIfAborted();
        hasOutput ||= event.type !== "notice";
        yield event;
      }
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof Fault)) throw error;
      const objection = hasOutput ? undefined : objectionToBody(error);
      const notice = objection !== undefined && this.#wire.giveUp?.(objection, request);
      if (!notice) throw this.#client.explain(error, this.#wire.path);
      yield notice;
      yield* this.stream(request, signal);
    }
  }

  async post(path: string, body: unknown, signal: AbortSignal): Promise<unknown> {
    if (this.#auth.type === "missing") throw new ModelError({ kind: "rejected" }, this.#auth.message);
    const request = {
      path,
      headers: { accept: "application/json" },
      body: [Buffer.from(wellFormedJson(body))],
    };
    try {
      const exchange = await this.#client.send({ ...request, signal });
      const text = await exchange.readUpTo(LONGEST_SIDE_ANSWER);
      const answer = parseJson(text);
      if (answer === undefined) throw brokenReply("got an answer that is not JSON", text);
      return answer;
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof Fault ? this.#client.explain(error, path) : error;
    }
  }

  close(): void {
    this.#client.close();
  }

  #estimatedUsage(
    request: ModelRequest,
    body: readonly Buffer[],
    reply: readonly HistoryEntry[],
  ): ModelEvent {
    const media = mediaSent(request.history, this.info);
    return { type: "usage", usage: estimateUsage(byteLength(body), media, reply) };
  }

  async *#attempt(request: ModelRequest, signal: AbortSignal): AsyncIterable<ModelEvent> {
    const body = this.#wire.encode(request);
    const headers = {
      ...this.#wire.headers,
      accept: "text/event-stream",
      "session-id": request.threadId,
      "thread-id": request.threadId,
      ...this.#wire.headersFor?.(request),
    };
    const exchange = await this.#client.send({ path: this.#wire.path, headers, body, signal });
    const reply: HistoryEntry[] = [];
    let hasUsage = false;
    try {
      const notice = this.#wire.readHeaders?.(exchange.headers, request);
      if (notice) yield notice;
      const limit = new KeepAliveLimit(this.#idleTimeoutMs);
      const frames = limit.overFrames(readFrames(limit.overText(exchange.text())));
      for await (const event of this.#wire.decode(frames, request)) {
        if (event.type === "entry") reply.push(event.entry);
        if (event.type === "usage") hasUsage = true;
        if (event.type === "completed") {
          exchange.release();
          if (!hasUsage) yield this.#estimatedUsage(request, body, reply);
          yield { ...event, headroomPercent: headroomIn(exchange.headers) };
        } else {
          yield event;
        }
      }
    } finally {
      exchange.cancel();
    }
  }
}
