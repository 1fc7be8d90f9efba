// One request and its response, watched by an idle timer and the caller's signal.
import { once } from "node:events";
import type { ClientRequest, IncomingMessage } from "node:http";
import type { Readable } from "node:stream";
import { AsyncQueue } from "../../base/async.ts";
import { describeError, errorCode } from "../../base/errors.ts";
import { brokenReply, Fault } from "../fault.ts";
import { LONGEST_TIMER_MS } from "../retry-after.ts";

/** How long a finished response may take to end before its connection is given up. */
const LINGER_MS = 1000;
const CLOSED_BY_PEER = ["ECONNRESET", "EPIPE"];

export class Exchange {
  readonly #stop = new AbortController();
  readonly #callerSignal: AbortSignal;
  readonly #idleTimer: NodeJS.Timeout;
  readonly #onAbort = (): void => this.#fail(this.#callerSignal.reason);
  #request: ClientRequest | undefined;
  #response: IncomingMessage | undefined;
  // A stream's own iterator loses what has arrived when the connection breaks, and `events.on` takes 32 KB.
  readonly #chunks = new AsyncQueue<string>();
  #hasEnded = false;
  #isOver = false;

  constructor(signal: AbortSignal, idleTimeoutMs: number) {
    signal.throwIfAborted();
    this.#callerSignal = signal;
    signal.addEventListener("abort", this.#onAbort);
    const onIdle = () => this.#fail(silence(idleTimeoutMs, this.#response?.statusCode));
    this.#idleTimer = setTimeout(onIdle, Math.min(idleTimeoutMs, LONGEST_TIMER_MS));
  }

  /** Resolves once the head of the response has arrived. */
  async start(
    open: (signal: AbortSignal) => ClientRequest,
    body: readonly Buffer[] = [],
  ): Promise<IncomingMessage> {
    const { signal } = this.#stop;
    for (;;) {
      try {
        this.#request = open(signal);
        // The waits below see every error that matters; one that comes later must not end the process.
        this.#request.on("error", () => {}).once("response", (response) => this.#receive(response));
        for (const piece of body) this.#request.write(piece);
        const [response] = await once(this.#request.end(), "response", { signal });
        return response;
      } catch (error) {
        signal.throwIfAborted();
        // The server had closed this kept-alive connection. Each round uses one up, so the loop ends.
        if (this.#request?.reusedSocket && CLOSED_BY_PEER.includes(errorCode(error) ?? "")) continue;
        this.cancel();
        throw error instanceof Fault ? error : connectionFault(error);
      }
    }
  }

  get headers(): IncomingMessage["headers"] {
    return this.#response?.headers ?? {};
  }

  /** The body, as it arrives. Text that came before a break is delivered before the break is thrown. */
  async *text(): AsyncIterable<string> {
    yield* this.#chunks;
    if (this.#hasEnded) return;
    this.#stop.signal.throwIfAborted();
    throw brokenReply("lost its connection before the response was complete");
  }

  /** As much of the body as arrives, to about `limit` characters. It ends the exchange. */
  async readUpTo(limit: number): Promise<string> {
    let body = "";
    try {
      for await (const chunk of this.text()) {
        body += chunk;
        if (body.length > limit) break;
      }
    } catch {
      this.#callerSignal.throwIfAborted();
    }
    this.cancel();
    return body;
  }

  /** Lets the rest of the response drain in the background, so that its connection serves the next step. */
  release(): void {
    if (!this.#finish() || !this.#response || this.#response.complete) return;
    this.#request?.socket?.unref();
    const linger = setTimeout(() => this.#request?.destroy(), LINGER_MS).unref();
    this.#response.once("close", () => clearTimeout(linger));
  }

  /** Hangs up on an unfinished response, which tells the server to stop generating. */
  cancel(): void {
    if (this.#finish() && !this.#response?.complete) this.#request?.destroy();
  }

  #receive(response: IncomingMessage): void {
    this.#response = response;
    if (/^(x-)?gzip$/i.test(response.headers["content-encoding"] ?? "")) void this.#unzip(response);
    else this.#read(response);
  }

  async #unzip(response: IncomingMessage): Promise<void> {
    // What has arrived when the connection breaks is still unpacked.
    const packed = new AsyncQueue<Buffer>();
    response.on("data", (chunk: Buffer) => packed.push(chunk)).on("error", () => {});
    response.once("close", () => packed.end());
    const unzip = (await import("node:zlib")).createGunzip();
    this.#read(unzip);
    for await (const chunk of packed) if (unzip.writable) unzip.write(chunk);
    unzip.end();
  }

  #read(body: Readable): void {
    body.setEncoding("utf8").on("error", () => this.#chunks.end());
    if (!this.#isOver) this.#idleTimer.refresh();
    body.on("data", (chunk: string) => {
      // The response itself may drain, but a few bytes of it can unpack to any size.
      if (this.#isOver && body !== this.#response) body.destroy();
      if (this.#isOver) return;
      this.#idleTimer.refresh();
      this.#chunks.push(chunk);
    });
    body.once("end", () => {
      this.#hasEnded = this.#finish();
    });
  }

  #fail(reason: unknown): void {
    this.cancel();
    this.#stop.abort(reason);
  }

  /** Stops watching. False if that has been done already. */
  #finish(): boolean {
    if (this.#isOver) return false;
    this.#isOver = true;
    this.#chunks.end();
    clearTimeout(this.#idleTimer);
    this.#callerSignal.removeEventListener("abort", this.#onAbort);
    return true;
  }
}

function silence(ms: number, status: number | undefined): Fault {
  const advice = "If the server is only slow, raise the provider's stream_idle_timeout_ms.";
  return status
    ? new Fault({ kind: "disconnected" }, { what: `stalled for ${ms / 1000} s after HTTP ${status}`, advice })
    : new Fault({ kind: "unavailable" }, { what: `got no answer in ${ms / 1000} s`, advice });
}

function connectionFault(error: unknown): Fault {
  // A host with several addresses fails with one error for each, and no message of its own.
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
  const code = errorCode(cause) ?? "";
  const words = describeError(cause);
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) {
    const advice = "To trust a private certificate authority, name its file in NODE_EXTRA_CA_CERTS.";
    return new Fault(
      { kind: "rejected" },
      { what: "met a certificate that cannot be trusted", words, advice },
    );
  }
  if (code === "EPROTO" || code === "ERR_SSL_WRONG_VERSION_NUMBER") {
    const advice = "If the server does not use TLS, start its URL with http://.";
    return new Fault({ kind: "rejected" }, { what: "failed to set up TLS", words, advice });
  }
  const advice = "Check that the server is running, and the provider's base_url and the network.";
  return new Fault({ kind: "unavailable", isOffline: true }, { what: "got no answer", words, advice });
}
