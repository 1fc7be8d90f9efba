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
      socket.send(Buffer.concat(body), { binary: false });
      const meter = new ReplyMeter();
      for await (const [data] of messages) {
        meter.count(data.length);
        const text = String(data);
        const frame = parseJson(text) ?? text;
        yield v.is(Frame, frame) ? unlessRefusal(frame) : frame;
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
