// JSON-RPC as lines. The SDKs' own readers end the connection at a long line, and one ignores bad JSON.
import type { Readable, Writable } from "node:stream";
import { TiroError } from "../../base/errors.ts";

const MIB = 2 ** 20;
const NEWLINE = 0x0a;
const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export interface LineLimits {
  readonly lineBytes: number;
  readonly unreadBytes: number;
}

const LIMITS: LineLimits = { lineBytes: 32 * MIB, unreadBytes: 128 * MIB };

export class JsonRpcLines {
  readonly #input: Readable;
  readonly #output: Writable;
  readonly #limits: LineLimits;
  #pieces: Buffer[] = [];
  #length = 0;
  #end: (error?: Error) => void = () => {};

  constructor(input: Readable, output: Writable, limits = LIMITS) {
    this.#input = input;
    this.#output = output;
    this.#limits = limits;
  }

  /** Hands on each object until the peer goes away or `stop` is called. Rejects if the peer stops reading. */
  read(receive: (message: object) => void): Promise<void> {
    const onData = (chunk: Buffer): void => this.#split(chunk, receive);
    return new Promise((resolve, reject) => {
      this.#end = (error) => {
        this.#input.off("data", onData).pause();
        if (error) reject(error);
        else resolve();
      };
      const stop = (): void => this.stop();
      this.#input.on("data", onData).on("end", stop).on("error", stop);
      this.#output.on("error", stop);
    });
  }

  stop(): void {
    this.#end();
  }

  send(message: object): void {
    if (this.#output.writableLength <= this.#limits.unreadBytes) {
      this.#output.write(`${JSON.stringify(message)}\n`);
      return;
    }
    const unread = `${this.#limits.unreadBytes / MIB} MiB`;
    this.#end(
      new TiroError(`The client left ${unread} of output unread. Its threads are stored; start again.`),
    );
  }

  refuse(code: number, message: string, id: unknown = null): void {
    const isId = typeof id === "string" || typeof id === "number";
    this.send({ jsonrpc: "2.0", id: isId ? id : null, error: { code, message } });
  }

  #split(chunk: Buffer, receive: (message: object) => void): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.#gather(chunk.subarray(start, end));
      const line = Buffer.concat(this.#pieces).toString().trim();
      this.#pieces = [];
      this.#length = 0;
      const message = line === "" ? undefined : this.#parse(line);
      if (message) receive(message);
      start = end + 1;
    }
    this.#gather(chunk.subarray(start));
  }

  /** A line is refused as soon as it is too long, and the rest of it is dropped. */
  #gather(piece: Buffer): void {
    const { lineBytes } = this.#limits;
    if (this.#length > lineBytes) return;
    this.#length += piece.length;
    this.#pieces.push(piece);
    if (this.#length <= lineBytes) return;
    this.#pieces = [];
    this.refuse(
      INVALID_REQUEST,
      `The message is over ${lineBytes / MIB} MiB. Put the data in a file and name that.`,
    );
  }

  #parse(line: string): object | undefined {
    try {
      const message: unknown = JSON.parse(line);
      if (typeof message === "object" && message !== null && !Array.isArray(message)) return message;
      this.refuse(INVALID_REQUEST, "A message must be one JSON object.");
    } catch {
      this.refuse(PARSE_ERROR, "The line is not valid JSON. Send one message on each line.");
    }
    return undefined;
  }
}

/** The process's own streams. A signal ends the reading, so that the server can close its threads. */
export function standardLines(): JsonRpcLines {
  const lines = new JsonRpcLines(process.stdin, process.stdout);
  for (const signal of STOP_SIGNALS) process.on(signal, () => lines.stop());
  return lines;
}
