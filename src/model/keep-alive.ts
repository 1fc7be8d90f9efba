// Keep-alives hold off the idle timeout, as a slow server needs. A proxy can also send them for a dead one.
import { isTable } from "../config/toml.ts";
import { Fault } from "./fault.ts";

/** An hour, with the default timeout. */
const IDLE_TIMEOUTS = 12;
const KEEP_ALIVE_TYPES: readonly unknown[] = ["ping", "keepalive", "response.in_progress"];

export class KeepAliveLimit {
  readonly #limitMs: number;
  #lastNewsAt = performance.now();

  constructor(idleTimeoutMs: number) {
    this.#limitMs = IDLE_TIMEOUTS * idleTimeoutMs;
  }

  /** Comments make no frame, so they are seen only as text. */
  async *overText(chunks: AsyncIterable<string>): AsyncIterable<string> {
    for await (const chunk of chunks) {
      yield chunk;
      this.#check();
    }
  }

  async *overFrames<Frame>(frames: AsyncIterable<Frame>): AsyncIterable<Frame> {
    for await (const frame of frames) {
      yield frame;
      if (isTable(frame) && !KEEP_ALIVE_TYPES.includes(frame.type)) this.#lastNewsAt = performance.now();
      else this.#check();
    }
  }

  #check(): void {
    if (performance.now() - this.#lastNewsAt <= this.#limitMs) return;
    const advice = "If the server is only slow, raise the provider's stream_idle_timeout_ms.";
    const what = `got nothing but keep-alives for ${this.#limitMs / 1000} s`;
    throw new Fault({ kind: "disconnected" }, { what, advice });
  }
}
