// A server as a child process. The SDK's own transport ends only the child, and not at all after kill -9.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import {
  deserializeMessage,
  type JSONRPCMessage,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/client";
import { waitAtMost } from "../../base/async.ts";
import { describeError, errorCode, TiroError } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import { LineSplitter } from "../../base/lines.ts";
import { type Janitor, signalGroup } from "../../environment/local/janitor.ts";
import type { Launch } from "../../sandbox/sandbox.ts";
import { MAX_MESSAGE_BYTES, MESSAGE_TOO_LARGE } from "./message-limit.ts";

const KEPT_STDERR = 1000;
const EXIT_ON_EOF_MS = 200;
const EXIT_ON_TERM_MS = 1000;
const DRAIN_MS = 100;

export class StdioTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the server has ended, if it has. */
  ending: string | undefined;
  readonly #launch: Launch;
  readonly #janitor: Janitor;
  #child: ChildProcessWithoutNullStreams | undefined;
  #ended: Promise<void> = Promise.resolve();
  #stderr = "";
  #hasSpoken = false;
  readonly #lines = new LineSplitter(MAX_MESSAGE_BYTES, {
    onLine: (line) => this.#deliver(line.toString()),
    onOverflow: () => {
      this.ending = MESSAGE_TOO_LARGE;
      this.#signal("SIGKILL");
    },
  });

  constructor(launch: Launch, janitor: Janitor) {
    this.#launch = launch;
    this.#janitor = janitor;
  }

  async start(): Promise<void> {
    const [program = "", ...args] = this.#launch.argv;
    const id = randomHex(8);
    const env = { ...this.#launch.env, ...this.#janitor.mark(id) };
    const child = spawn(program, args, { cwd: this.#launch.cwd, env, detached: true });
    if (child.pid === undefined) {
      const [error] = await once(child, "error");
      const words = { ENOENT: "there is no such program", EACCES: "it is not executable" };
      throw new TiroError(
        `cannot run ${program}: ${Reflect.get(words, errorCode(error) ?? "") ?? describeError(error)}`,
      );
    }
    this.#child = child;
    // A write fails only once the server has gone, which its exit reports.
    child.stdin.on("error", () => {});
    child.stdout.on("data", (chunk: Buffer) => this.#lines.push(chunk));
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_STDERR);
    });
    this.#ended = this.#awaitEnd(child, child.pid, id);
    this.#janitor.watch(child.pid, this.#ended);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin.write(serializeMessage(message));
  }

  /** Closes its input, then asks it to end, then kills it. */
  async close(): Promise<void> {
    this.#child?.stdin.end();
    if (this.#hasSpoken) await waitAtMost(EXIT_ON_EOF_MS, this.#ended);
    this.#signal("SIGTERM");
    await waitAtMost(EXIT_ON_TERM_MS, this.#ended);
    this.#signal("SIGKILL");
    await this.#ended;
  }

  #signal(name: NodeJS.Signals): void {
    if (this.#child?.pid !== undefined) signalGroup(this.#child.pid, name);
  }

  async #awaitEnd(child: ChildProcessWithoutNullStreams, group: number, id: string): Promise<void> {
    const closed = once(child, "close");
    const [code, signal] = await once(child, "exit");
    this.#child = undefined;
    signalGroup(group, "SIGKILL");
    this.#janitor.sweep(id);
    await waitAtMost(DRAIN_MS, closed);
    const lastWords = this.#stderr.trim().split("\n").slice(-10).join("\n");
    const how = signal ? `it was ended by ${signal}` : `it exited with code ${code}`;
    this.ending ??= lastWords ? `${how}, after printing: ${lastWords}` : how;
    this.onclose?.();
  }

  #deliver(line: string): void {
    let message: JSONRPCMessage;
    try {
      message = deserializeMessage(line);
    } catch {
      // Many servers print a banner or logs among their messages.
      return;
    }
    this.#hasSpoken = true;
    this.onmessage?.(message);
  }
}
