// What `command/exec` and `process/spawn` share. Each command ends with the connection that started it.
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import type { Engine } from "../../engine/engine.ts";
import type { CommandControl } from "../../engine/run-command.ts";
import type { Connection } from "./connection.ts";
import { MAX_BACKLOG_BYTES, MAX_CLIENT_COMMANDS } from "./limits.ts";

export const DEFAULT_TIMEOUT_MS = 10_000;
export const DEFAULT_OUTPUT_BYTES = 1024 * 1024;
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
const TIMED_OUT = 124;

const maybeFlag = v.nullish(v.boolean());
const word = v.pipe(v.string(), v.excludes("\0"));
const cells = v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(65_535));
export const Size = v.object({ cols: cells, rows: cells });
export const Program = v.object({
  command: v.pipe(v.array(word), v.minLength(1)),
  tty: maybeFlag,
  size: v.nullish(Size),
  streamStdin: maybeFlag,
  streamStdoutStderr: maybeFlag,
  env: v.nullish(v.record(word, v.nullable(word)), {}),
});

type Stream = "stdout" | "stderr";

interface Surroundings {
  readonly engine: Engine;
  readonly connection: Connection;
  readonly stopping: AbortSignal;
}

export interface Order extends v.InferOutput<typeof Program> {
  /** What the client calls it, if it will speak of it again. */
  readonly name: string | undefined;
  readonly config: Config;
  /** Null stands for no limit. */
  readonly timeoutMs: number | null;
  readonly outputBytesCap: number | null;
  onOutput(delta: { stream: Stream; deltaBase64: string; capReached: boolean }): void;
}

export interface Ending extends Record<Stream, Output> {
  readonly exitCode: number;
}

/** One client's running commands of one family, by their names. */
export class ClientCommands {
  readonly #named = new Map<string, Promise<CommandControl>>();

  /** Resolves once it has started. */
  async start(order: Order, call: Surroundings): Promise<{ ended: Promise<Ending> }> {
    const { name } = order;
    if (name !== undefined) this.#checkRoomFor(name);
    const outputs = { stdout: new Output("stdout", order), stderr: new Output("stderr", order) };
    const request = {
      argv: order.command,
      variables: order.env,
      tty: order.tty ?? false,
      size: order.size ?? undefined,
      takesInput: order.streamStdin ?? false,
      onOutput: (stream: Stream, chunk: Buffer) => outputs[stream].add(chunk),
    };
    const started = call.engine.runCommand(order.config, request, call.connection.closed);
    if (name !== undefined) this.#named.set(name, started);
    const ended = started
      .then(async (command) => ({ exitCode: await supervise(command, order.timeoutMs, call), ...outputs }))
      .finally(() => name !== undefined && this.#named.delete(name));
    // A command that cannot start fails both.
    await Promise.race([ended, started.catch(() => ended)]);
    return { ended };
  }

  async named(name: string): Promise<CommandControl> {
    const command = await this.#named.get(name);
    if (!command) throw new TiroError(`No command with the process id ${name} is running.`);
    return command;
  }

  #checkRoomFor(name: string): void {
    if (this.#named.has(name))
      throw new TiroError(`A command with the process id ${name} is running. Choose another id.`);
    if (this.#named.size >= MAX_CLIENT_COMMANDS)
      throw new TiroError(`A client may have ${MAX_CLIENT_COMMANDS} commands running. End one first.`);
  }
}

async function supervise(
  command: CommandControl,
  timeoutMs: number | null,
  call: Surroundings,
): Promise<number> {
  let hasTimedOut = false;
  const onTimeout = (): void => {
    hasTimedOut = true;
    command.kill();
  };
  const timer = timeoutMs === null ? undefined : setTimeout(onTimeout, Math.min(timeoutMs, MAX_TIMEOUT_MS));
  const endings = [call.connection.closed, call.stopping];
  for (const ending of endings) ending.addEventListener("abort", command.kill);
  if (endings.some(({ aborted }) => aborted)) command.kill();
  try {
    const code = await command.exitCode;
    return hasTimedOut ? TIMED_OUT : code;
  } finally {
    clearTimeout(timer);
    for (const ending of endings) ending.removeEventListener("abort", command.kill);
  }
}

/** One stream of a command: passed on as it comes, or else kept for its end. */
class Output {
  readonly #kept: Buffer[] = [];
  readonly #take: (chunk: Buffer) => void;
  #room: number;

  constructor(stream: Stream, order: Order) {
    const isStreamed = order.tty || order.streamStdoutStderr;
    const cap = order.outputBytesCap ?? Number.POSITIVE_INFINITY;
    this.#room = isStreamed ? cap : Math.min(cap, MAX_BACKLOG_BYTES / 4);
    const pass = (chunk: Buffer): void =>
      order.onOutput({ stream, deltaBase64: chunk.toString("base64"), capReached: this.isFull });
    this.#take = isStreamed ? pass : (chunk) => this.#kept.push(chunk);
  }

  get text(): string {
    return Buffer.concat(this.#kept).toString();
  }

  get isFull(): boolean {
    return this.#room === 0;
  }

  add(chunk: Buffer): void {
    if (this.isFull) return;
    const part = chunk.subarray(0, Math.min(chunk.length, this.#room));
    this.#room -= part.length;
    this.#take(part);
  }
}
