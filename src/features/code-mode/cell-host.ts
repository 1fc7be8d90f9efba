// The worker's side of one cell's globals. A cell can redefine whatever they use, so nothing is taken on trust.
import * as v from "valibot";
import type { GuestRequest } from "./globals.ts";
import { type Limits, MIB } from "./limits.ts";
import { type CallMessage, type CellEnd, type FromWorker, overLimit } from "./messages.ts";

// Each message counts for at least this much, so that a flood of empty ones meets the limit too.
const MESSAGE_OVERHEAD_BYTES = 256;
const IMAGE_URL = /^data:[\w/+.-]*;base64,/;

const RequestSchema: v.GenericSchema<GuestRequest> = v.variant("type", [
  v.object({ type: v.literal("text"), text: v.string() }),
  v.object({ type: v.literal("notify"), text: v.string() }),
  v.object({
    type: v.literal("image"),
    url: v.pipe(v.string(), v.regex(IMAGE_URL, "An image must be a base64 data URL.")),
  }),
  v.object({ type: v.literal("audio"), url: v.string() }),
  v.object({
    type: v.literal("call"),
    id: v.number(),
    name: v.string(),
    isText: v.boolean(),
    input: v.string(),
  }),
  v.object({ type: v.literal("store"), key: v.string(), json: v.string() }),
  v.object({ type: v.literal("load"), key: v.string() }),
  v.object({ type: v.literal("setTimer"), id: v.number(), ms: v.number() }),
  v.object({ type: v.literal("clearTimer"), id: v.number() }),
  v.object({ type: v.literal("yield") }),
  v.object({ type: v.literal("exit") }),
]);

export interface CellHostSetup {
  readonly limits: Limits;
  readonly stored: ReadonlyMap<string, string>;
  post(message: FromWorker): void;
  onTimer(id: number): void;
}

export class CellHost {
  readonly written = new Map<string, string>();
  /** Set once the cell has ended. From then on it can ask for nothing. */
  end: CellEnd | undefined;
  readonly #setup: CellHostSetup;
  readonly #timers = new Map<number, NodeJS.Timeout>();
  #storedBytes = 0;
  #outputBytes = 0;
  #calls = 0;
  #pendingCalls = 0;

  constructor(setup: CellHostSetup) {
    this.#setup = setup;
    for (const [key, json] of setup.stored) this.#storedBytes += storedSize(key, json);
  }

  /** Whether anything is under way that could wake the cell. */
  get isWaiting(): boolean {
    return this.#pendingCalls > 0 || this.#timers.size > 0;
  }

  /** What it throws is thrown in the cell. */
  handle(json: string): string | undefined {
    const answer = this.end ? undefined : this.#answer(v.parse(RequestSchema, JSON.parse(json)));
    if (this.end) throw new Error("The cell has ended.");
    return answer;
  }

  callSettled(): void {
    this.#pendingCalls--;
  }

  clearTimers(): void {
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  #answer(request: GuestRequest): string | undefined {
    if (request.type === "load") return this.#load(request.key);
    if (request.type === "clearTimer") return this.#clearTimer(request.id) ? "cleared" : undefined;

    if (request.type === "exit") this.end = { status: "completed" };
    else if (request.type === "call") this.#call(request);
    else if (request.type === "store") this.#store(request.key, request.json);
    else if (request.type === "setTimer") this.#setTimer(request.id, request.ms);
    else this.#output(request);
    return undefined;
  }

  #output(message: Exclude<FromWorker, { type: "call" | "ended" }>): void {
    const { limits, post } = this.#setup;
    const payload = "text" in message ? message.text : "url" in message ? message.url : "";
    this.#outputBytes += Buffer.byteLength(payload) + MESSAGE_OVERHEAD_BYTES;
    if (this.#outputBytes <= limits.outputBytes) post(message);
    else this.end = overLimit(`The cell printed more than its limit of ${limits.outputBytes / MIB} MiB.`);
  }

  #call(call: CallMessage): void {
    const { limits, post } = this.#setup;
    if (++this.#calls > limits.calls || this.#pendingCalls >= limits.pendingCalls) {
      this.end = overLimit(`The cell made too many tool calls. The limit is ${limits.calls}.`);
      return;
    }
    if (Buffer.byteLength(call.input) > limits.callInputBytes)
      throw new Error(`A tool's input may be at most ${limits.callInputBytes / MIB} MiB.`);
    this.#pendingCalls++;
    post(call);
  }

  #load(key: string): string | undefined {
    return this.written.get(key) ?? this.#setup.stored.get(key);
  }

  #store(key: string, json: string): void {
    const limit = this.#setup.limits.storedBytes;
    const growth = storedSize(key, json) - storedSize(key, this.#load(key));
    if (growth > 0 && this.#storedBytes + growth > limit)
      throw new Error(
        `Stored values may take ${limit / MIB} MiB in all. Store null over those that you can spare.`,
      );
    this.#storedBytes += growth;
    this.written.set(key, json);
  }

  #setTimer(id: number, ms: number): void {
    const { limits, onTimer } = this.#setup;
    this.#clearTimer(id);
    if (this.#timers.size >= limits.timers)
      throw new Error(`At most ${limits.timers} timers may be pending.`);
    const fire = (): void => {
      this.#timers.delete(id);
      onTimer(id);
    };
    this.#timers.set(id, setTimeout(fire, ms));
  }

  #clearTimer(id: number): boolean {
    clearTimeout(this.#timers.get(id));
    return this.#timers.delete(id);
  }
}

function storedSize(key: string, json: string | undefined): number {
  return json === undefined ? 0 : Buffer.byteLength(key) + Buffer.byteLength(json) + MESSAGE_OVERHEAD_BYTES;
}
