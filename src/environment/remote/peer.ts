// One end of a connection: calls and notices in both directions, one JSON object a line.
import type { Writable } from "node:stream";
import * as v from "valibot";
import { describeError, TiroError } from "../../base/errors.ts";
import { LineSplitter } from "../../base/lines.ts";
import { remark } from "./schemas.ts";

// Room for an edit to the largest file that can be read: its old and its new content, in base64.
const MAX_MESSAGE_MIB = 192;
const MAX_MESSAGE_BYTES = MAX_MESSAGE_MIB * 2 ** 20;
const TOO_LARGE = `A message to or from an environment can have at most ${MAX_MESSAGE_MIB} MiB. Send less at a time.`;
const MAX_BACKLOG_BYTES = 256 * 1024;
const HEARTBEAT_MS = 10_000;
const SILENT_BEATS = 6;

export const SILENCE_SECONDS = (HEARTBEAT_MS * SILENT_BEATS) / 1000;

export type Methods = Readonly<Record<string, { params: v.GenericSchema; result: v.GenericSchema }>>;
export type Params<Of extends Methods, Name extends keyof Of> = v.InferOutput<Of[Name]["params"]>;
export type Result<Of extends Methods, Name extends keyof Of> = v.InferOutput<Of[Name]["result"]>;
export type Handlers<Of extends Methods> = {
  readonly [Name in keyof Of]: (params: Params<Of, Name>) => Result<Of, Name> | Promise<Result<Of, Name>>;
};

/** With a method it is a call, or without an id a notice. Otherwise it is a reply. */
const MessageSchema = v.object({
  id: v.nullish(v.number()),
  method: v.optional(v.string()),
  params: v.optional(v.unknown()),
  result: v.optional(v.unknown()),
  error: v.optional(remark),
});
type Message = v.InferOutput<typeof MessageSchema>;

export interface PeerSetup<Own extends Methods, Theirs extends Methods> {
  readonly own: Own;
  readonly handlers: Handlers<Own>;
  readonly theirs: Theirs;
  readonly output: Writable;
  /** How many of the other end's calls may be under way, or have a reply that it has not read. More is a fault. */
  readonly maxOpenCalls?: number;
  /** Nothing has arrived for `SILENCE_SECONDS`, not even a heartbeat. */
  onSilence(): void;
  /** Something arrived that cannot be used, and has no id to answer to. */
  onFault(problem: string): void;
}

export class Peer<Own extends Methods, Theirs extends Methods> {
  readonly #setup: PeerSetup<Own, Theirs>;
  readonly #pending = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  readonly #lines = new LineSplitter(MAX_MESSAGE_BYTES, {
    onLine: (line) => this.#onLine(line.toString()),
    onOverflow: () => this.#setup.onFault(TOO_LARGE),
  });
  // Beats are counted, not timed, so a machine that wakes from sleep gives the other end time to speak.
  readonly #heartbeat = setInterval(() => this.#beat(), HEARTBEAT_MS).unref();
  #silentBeats = 0;
  #lastId = 0;
  #openCalls = 0;
  #drained: Promise<void> | undefined;
  #ending: Error | undefined;
  #stall: Error | undefined;

  constructor(setup: PeerSetup<Own, Theirs>) {
    this.#setup = setup;
  }

  receive(chunk: Buffer): void {
    this.#silentBeats = 0;
    this.#stall = undefined;
    this.#lines.push(chunk);
  }

  async call<Name extends keyof Theirs & string>(
    method: Name,
    params: Params<Theirs, Name>,
  ): Promise<Result<Theirs, Name>> {
    const id = ++this.#lastId;
    const result = await new Promise((resolve, reject) => {
      if (this.#ending) throw this.#ending;
      if (this.#stall) throw this.#stall;
      this.#send({ id, method, params });
      this.#pending.set(id, { resolve, reject });
    });
    return checked(this.#setup.theirs[method]?.result ?? v.never(), result, `The reply to ${method}`);
  }

  notify<Name extends keyof Theirs & string>(method: Name, params: Params<Theirs, Name>): void {
    this.#send({ method, params });
  }

  /** Tells the other end of a fault that belongs to no call. */
  complain(problem: string): void {
    this.#send({ id: null, error: problem });
  }

  /** Undefined while the other end keeps up. Otherwise it resolves once that has caught up. */
  backlog(): Promise<void> | undefined {
    const { output } = this.#setup;
    if (output.writableLength <= MAX_BACKLOG_BYTES) return undefined;
    this.#drained ??= new Promise((resolve) => {
      output.once("drain", () => {
        this.#drained = undefined;
        resolve();
      });
    });
    return this.#drained;
  }

  /** New calls fail at once, unsent, until something arrives again. */
  stall(reason: Error): void {
    this.#stall = reason;
  }

  /** Fails every call that waits, and every later one. */
  end(reason: Error): void {
    this.#ending ??= reason;
    clearInterval(this.#heartbeat);
    for (const { reject } of this.#pending.values()) reject(this.#ending);
    this.#pending.clear();
  }

  #beat(): void {
    if (++this.#silentBeats > SILENT_BEATS) this.#setup.onSilence();
    else this.#setup.output.write("\n");
  }

  #send(message: Message, onSent?: () => void): void {
    if (this.#ending) return;
    const line = Buffer.from(`${JSON.stringify(message, bytesAsText)}\n`);
    if (line.length > MAX_MESSAGE_BYTES) throw new TiroError(TOO_LARGE);
    this.#setup.output.write(line, onSent);
  }

  #onLine(line: string): void {
    if (this.#ending || line.trim() === "") return;
    try {
      const message = checked(MessageSchema, JSON.parse(line), "A message");
      if (message.method === undefined) this.#settle(message);
      else if (this.#openCalls >= (this.#setup.maxOpenCalls ?? Number.POSITIVE_INFINITY))
        throw new TiroError("It makes calls faster than it takes their replies.");
      else void this.#answer(message.method, message);
    } catch (error) {
      this.#setup.onFault(describeError(error));
    }
  }

  #settle({ id, result, error }: Message): void {
    const waiting = this.#pending.get(id ?? 0);
    if (!waiting) throw new TiroError(error ?? "A message has no method, and answers no call.");
    this.#pending.delete(id ?? 0);
    if (error === undefined) waiting.resolve(result);
    else waiting.reject(new TiroError(error));
  }

  /** The handler starts at once, so messages take effect in the order in which they were sent. */
  async #answer(method: keyof Own & string, { id, params }: Message): Promise<void> {
    const { own, handlers, onFault } = this.#setup;
    const close = (): void => void this.#openCalls--;
    this.#openCalls++;
    try {
      const schemas = Object.hasOwn(own, method) ? own[method] : undefined;
      if (!schemas) throw new TiroError(`There is no method ${JSON.stringify(method.slice(0, 100))}.`);
      const result = await handlers[method](checked(schemas.params, params, `The call of ${method}`));
      if (typeof id === "number") this.#send({ id, result }, close);
      else close();
    } catch (error) {
      if (typeof id === "number") return this.#send({ id, error: describeError(error) }, close);
      close();
      onFault(describeError(error));
    }
  }
}

function checked<Schema extends v.GenericSchema>(
  schema: Schema,
  value: unknown,
  what: string,
): v.InferOutput<Schema> {
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const field = v.getDotPath(issue);
  throw new TiroError(`${what} is malformed${field ? ` at ${field}` : ""}: ${issue.message.slice(0, 200)}.`);
}

/** Left to itself, a buffer becomes a list of numbers. That happens before a replacer, so it is given none. */
function bytesAsText(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || !Object.values(value).some(Buffer.isBuffer))
    return value;
  const entries = Object.entries(value);
  return Object.fromEntries(
    entries.map(([key, each]) => [key, Buffer.isBuffer(each) ? each.toString("base64") : each]),
  );
}
