// An open WebSocket, which carries one request at a time.
import { on } from "node:events";
import * as v from "valibot";
import { Fault } from "../fault.ts";
import { parseJson } from "../json.ts";
import { ReplyMeter } from "../reply-meter.ts";
import { Frame, headersIn } from "../responses/frame.ts";
import { LONGEST_TIMER_MS } from "../retry-after.ts";
import { httpFault } from "../server-error.ts";
import type { Upgraded } from "./connect.ts";
import type { LastExchange } from "./last-exchange.ts";

const HasStatus = v.object({ status: v.pipe(v.number(), v.minValue(400), v.maxValue(599)) });
const Created = v.object({ type: v.literal("response.created"), response: v.object({ id: v.string() }) });
const Forgotten = v.object({
  error: v.object({
    code: v.picklist(["previous_response_not_found", "websocket_connection_limit_reached"]),
  }),
});

/** A failure of the connection, where another connection may do better. */
export class ConnectionFault extends Fault {
  readonly reason: "closed" | "stalled" | "forgotten";

  constructor(reason: ConnectionFault["reason"], details: Fault["details"]) {
    super({ kind: "disconnected" }, details);
    this.reason = reason;
  }
}

export class Connection {
  /** Requests are not stored, so the server remembers one only on the connection that carried it. */
  last: LastExchange | undefined;
  readonly threadId: string;
  readonly #upgraded: Upgraded;
  readonly #idleTimeoutMs: number;
  #response: { readonly id: string; isInterrupted?: true; isCutShort?: true } | undefined;

  constructor(upgraded: Upgraded, threadId: string, idleTimeoutMs: number) {
    this.#upgraded = upgraded;
    this.threadId = threadId;
    this.#idleTimeoutMs = idleTimeoutMs;
  }

  get isOpen(): boolean {
    const { socket } = this.#upgraded;
    return socket.readyState === socket.OPEN;
  }

  /** Sends a request, and yields frames until the caller has enough. Throws a `Fault`, or the signal's reason. */
  async *exchange(body: readonly Buffer[], signal: AbortSignal): AsyncIterable<unknown> {
    const { socket, headers } = this.#upgraded;
    const idle = new AbortController();
    const timer = setTimeout(() => idle.abort(), Math.min(this.#idleTimeoutMs, LONGEST_TIMER_MS));
    const onMessage = (): void => void timer.refresh();
    socket.on("message", onMessage);
    try {
      // The answer to the upgrade has the headers of the first response.
      if (!this.last) yield { headers };
      if (!this.isOpen) throw closed();
      const messages = on(socket, "message", {
        signal: AbortSignal.any([signal, idle.signal]),
        close: ["close"],
      });
      this.#response = undefined;
      socket.send(Buffer.concat(body), { binary: false });
      const meter = new ReplyMeter();
      for await (const [data] of messages) {
        meter.count(data.length);
        const text = String(data);
        const frame = parseJson(text) ?? text;
        if (!v.is(Frame, frame)) yield frame;
        else if (this.#follow(frame)) yield unlessRefusal(frame);
      }
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof Fault) throw error;
      if (idle.signal.aborted) throw stalled(this.#idleTimeoutMs);
    } finally {
      socket.off("message", onMessage);
      clearTimeout(timer);
    }
    throw closed();
  }

  /** The id of the latest response, once the server has begun it. */
  get responseId(): string | undefined {
    return this.#response?.id;
  }

  /** Whether that ended as `interrupt` asked. If it completed instead, a complaint may still be on its way. */
  get wasCutShort(): boolean {
    return this.#response?.isCutShort ?? false;
  }

  /** Asks the server to end the running response without its unfinished items. False if it cannot be asked. */
  interrupt(): boolean {
    if (!this.#response || !this.isOpen) return false;
    this.#response.isInterrupted = true;
    const frame = {
      type: "response.interrupt",
      response_id: this.#response.id,
      mode: "discard_partial_items",
    };
    this.#upgraded.socket.send(JSON.stringify(frame));
    return true;
  }

  /** Returns whether the frame is part of a response. The answer to an interrupt can come after its end. */
  #follow(frame: Frame): boolean {
    if (v.is(Created, frame)) this.#response = { id: frame.response.id };
    if (this.#response?.isInterrupted) {
      if (frame.type === "response.incomplete") this.#response.isCutShort = true;
      if (frame.type === "response.interrupt.failed") this.close();
    }
    return !frame.type?.startsWith("response.interrupt.");
  }

  /** Hanging up is also what tells the server to stop generating. */
  close(): void {
    this.#upgraded.socket.terminate();
  }
}

/** What HTTP says with a status and headers comes here as a frame that holds them. */
function unlessRefusal(frame: Frame): Frame {
  if (frame.type !== "error") return frame;
  if (v.is(Forgotten, frame)) {
    const what = "needs a new WebSocket";
    throw new ConnectionFault("forgotten", { what, words: frame.error.code, advice: "Try again." });
  }
  if (v.is(HasStatus, frame)) throw httpFault(frame.status, headersIn(frame), JSON.stringify(frame));
  return frame;
}

function closed(): Fault {
  const advice = "If this keeps happening, set the provider's supports_websockets to false.";
  return new ConnectionFault("closed", {
    what: "lost its WebSocket before the response was complete",
    advice,
  });
}

function stalled(ms: number): Fault {
  const advice = "If the server is only slow, raise the provider's stream_idle_timeout_ms.";
  return new ConnectionFault("stalled", { what: `stalled for ${ms / 1000} s`, advice });
}
