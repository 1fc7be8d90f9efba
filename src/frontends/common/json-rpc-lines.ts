// JSON-RPC as lines. The SDKs' own readers end the connection at a long line, and one ignores bad JSON.
import type { Readable, Writable } from "node:stream";
import { TiroError } from "../../base/errors.ts";
import { LineSplitter } from "../../base/lines.ts";
import { STOP_SIGNALS } from "./stdio-exit.ts";

const MIB = 2 ** 20;
const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;

export interface LineLimits {
  readonly lineBytes: number;
  readonly unreadBytes: number;
}

const LIMITS: LineLimits = { lineBytes: 32 * MIB, unreadBytes: 128 * MIB };

export class JsonRpcLines {
  readonly #input: Readable;
  readonly #output: Writable;
  readonly #limits: LineLimits;
  #end: (error?: Error) => void = () => {};

  constructor(input: Readable, output: Writable, limits = LIMITS) {
    this.#input = input;
    this.#output = output;
    this.#limits = limits;
  }

  /** Hands on each object until the peer goes away or `stop` is called. Rejects if the peer stops reading. */
  read(receive: (message: object) => void): Promise<void> {
    const splitter = this.#splitter(receive);
    const onData = (chunk: Buffer): void => splitter.push(chunk);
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

  #splitter(receive: (message: object) => void): LineSplitter {
    const { lineBytes } = this.#limits;
    const tooLong = `The message is over ${lineBytes / MIB} MiB. Put the data in a file and name that.`;
    return new LineSplitter(lineBytes, {
      onLine: (bytes) => {
        const line = bytes.toString().trim();
        const message = line === "" ? undefined : this.#parse(line);
        if (message) receive(message);
      },
      onOverflow: () => this.refuse(INVALID_REQUEST, tooLong),
    });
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
