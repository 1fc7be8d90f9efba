// One request over a connection, and how far it got.
import * as v from "valibot";
import type { HistoryEntry } from "../../protocol/history.ts";
import { headroomInEvent } from "../headroom.ts";
import { byteLength } from "../http/client.ts";
import { KeepAliveLimit } from "../keep-alive.ts";
import { mediaSent } from "../media.ts";
import type { ModelEvent, ModelRequest } from "../model.ts";
import type { ResponsesWire } from "../responses/wire.ts";
import { estimateUsage } from "../usage.ts";
import type { Connection } from "./connection.ts";
import { LastExchange } from "./last-exchange.ts";

const Completed = v.object({ type: v.literal("response.completed"), response: v.object({ id: v.string() }) });

export class Attempt {
  readonly request: ModelRequest;
  readonly signal: AbortSignal;
  isOnKeptConnection = false;
  /** Whether any of the response has been passed on. A call may have run. */
  hasOutput = false;
  isComplete = false;
  readonly #wire: ResponsesWire;
  #responseId: string | undefined;
  #headroomPercent: number | undefined;

  constructor(wire: ResponsesWire, request: ModelRequest, signal: AbortSignal) {
    this.#wire = wire;
    this.request = request;
    this.signal = signal;
  }

  async *over(connection: Connection): AsyncIterable<ModelEvent> {
    this.isOnKeptConnection = connection.last !== undefined;
    const reply: HistoryEntry[] = [];
    let hasUsage = false;
    for await (const event of this.#wire.decode(this.#frames(connection), this.request)) {
      // Frames that had already arrived must not start a tool after an interrupt.
      this.signal.throwIfAborted();
      if (event.type !== "notice") this.hasOutput = true;
      if (event.type === "entry") reply.push(event.entry);
      if (event.type === "usage") hasUsage = true;
      if (event.type === "completed") {
        connection.last = new LastExchange(this.request, reply, this.#responseId);
        this.isComplete = true;
        if (!hasUsage) yield this.#estimate(reply);
      }
      yield event.type === "completed" ? { ...event, headroomPercent: this.#headroomPercent } : event;
    }
  }

  async *#frames(connection: Connection): AsyncIterable<unknown> {
    const frames = connection.exchange(this.#body(connection.last), this.signal);
    const limit = new KeepAliveLimit(this.#wire.settings.provider.streamIdleTimeoutMs);
    for await (const frame of limit.overFrames(frames)) {
      // A response that was interrupted is nothing to build on: the server may hold half an item of it.
      if (v.is(Completed, frame)) this.#responseId = frame.response.id;
      this.#headroomPercent = headroomInEvent(frame) ?? this.#headroomPercent;
      yield frame;
    }
  }

  #body(last: LastExchange | undefined): Buffer[] {
    const { encoder } = this.#wire;
    const envelope = this.#wire.envelopeFor(this.request);
    this.#wire.noteSending(this.request);
    const news = last?.newsIn(this.request);
    if (!news) return encoder.whole(this.request, envelope);
    return encoder.continuation(this.request, { ...envelope, previous_response_id: last?.responseId }, news);
  }

  #estimate(reply: readonly HistoryEntry[]): ModelEvent {
    const bytes = byteLength(this.#wire.encode(this.request));
    const media = mediaSent(this.request.history, this.#wire.settings);
    return { type: "usage", usage: estimateUsage(bytes, media, reply) };
  }
}
