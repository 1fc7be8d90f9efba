import type { Worker } from "node:worker_threads";
import { waitAtMost } from "../../base/async.ts";
import { type CallEntry, type ContentPart, textOf } from "../../protocol/history.ts";
import type { NestedCalls, Tool, ToolContext, ToolResult } from "../../tools/tool.ts";
import type { CallMessage, CellEnd, FromWorker } from "./messages.ts";
import { Progress } from "./progress.ts";
import type { Lease, Workers } from "./workers.ts";

// Long enough for a command to be killed. A call that awaits approval takes longer, but can no longer run.
const WIND_DOWN_MS = 2000;
const QUESTION_CHECK_MS = 1000;

export interface CellStart {
  readonly id: string;
  readonly callId: string;
  readonly source: string;
  /** By the names that a cell knows them by. */
  readonly tools: ReadonlyMap<string, { readonly tool: Tool; readonly declaration: string }>;
  /** The thread's values. The cell's own join them when it ends. */
  readonly stored: Map<string, string>;
  /** The thread's too. The cell adds to them. */
  readonly notices: string[];
  readonly context: ToolContext;
  /** The turn's. Approvals belong to a turn, so a cell cannot outlive one. */
  readonly signal: AbortSignal;
}

/** What a cell has done since the last look. */
export interface Observation {
  /** Undefined while it runs. */
  readonly end: CellEnd | undefined;
  readonly parts: readonly ContentPart[];
  /** What Tiro said of its calls, such as that the sandbox denied one. */
  readonly notes: readonly string[];
  readonly fingerprint: string | null;
}

/** One script, from its start to its end, which may come several calls later. */
export class Cell {
  readonly id: string;
  readonly #start: CellStart;
  readonly #lease: Lease;
  readonly #stopCalls = new AbortController();
  readonly #nested: NestedCalls;
  readonly #calls = new Set<Promise<void>>();
  readonly #progress = new Progress();
  readonly #parts: ContentPart[] = [];
  readonly #notes = new Set<string>();
  #callCount = 0;
  #end: CellEnd | undefined;
  /** Aborts when the cell yields or ends. */
  #attention = new AbortController();

  constructor(start: CellStart, workers: Workers, worker: Worker) {
    this.id = start.id;
    this.#start = start;
    this.#nested = start.context.nest(this.#stopCalls.signal);
    this.#lease = workers.lease(worker, (message) => this.#receive(message));

    const onTurnEnd = (): void => this.terminate("code", "its turn ended or was interrupted");
    start.signal.addEventListener("abort", onTurnEnd, { signal: this.#stopCalls.signal });
    const tools = [...start.tools].map(([name, { declaration }]) => ({ name, description: declaration }));
    if (start.signal.aborted) onTurnEnd();
    else
      this.#lease.send({
        type: "run",
        source: start.source,
        tools: JSON.stringify(tools),
        stored: start.stored,
      });
  }

  get end(): CellEnd | undefined {
    return this.#end;
  }

  terminate(by: "code" | "model", reason: string): void {
    if (this.#end) return;
    this.#recordStop(by, reason);
    this.#lease.stop({ status: "terminated" });
  }

  /** Waits until it ends or yields, or `ms` pass. The model is not woken while the user has a question open. */
  async observe(ms: number): Promise<Observation> {
    const { signal } = this.#attention;
    await sleep(ms, signal);
    while (!signal.aborted && this.#nested.isAskingUser()) await sleep(QUESTION_CHECK_MS, signal);
    if (this.#end) await this.woundDown();
    else if (this.#attention.signal.aborted) this.#attention = new AbortController();

    const parts = this.#parts.splice(0);
    const notes = [...this.#notes];
    this.#notes.clear();
    const fingerprint = this.#end ? this.#progress.fingerprint(this.#end, parts) : null;
    return { end: this.#end, parts, notes, fingerprint };
  }

  /** For a cell that has ended: waits for the calls that it left behind to be stopped. */
  async woundDown(): Promise<void> {
    if (this.#calls.size > 0) await waitAtMost(WIND_DOWN_MS, Promise.all(this.#calls));
  }

  #receive(message: FromWorker): void {
    if (message.type === "text") {
      if (message.text) this.#parts.push({ type: "input_text", text: message.text });
    } else if (message.type === "notify") {
      this.#start.notices.push(`Cell ${this.id} notified: ${message.text}`);
    } else if (message.type === "image") {
      this.#parts.push({ type: "input_image", image_url: message.url });
    } else if (message.type === "audio") {
      this.#parts.push({ type: "input_audio", audio_url: message.url });
    } else if (message.type === "call") {
      const call = this.#call(message).then(() => void this.#calls.delete(call));
      this.#calls.add(call);
    } else {
      if (message.type === "ended") this.#finish(message);
      this.#attention.abort();
    }
  }

  async #call(message: CallMessage): Promise<void> {
    const result = await this.#dispatch(message);
    if (this.#end) return;
    this.#progress.add(message, result);
    for (const note of result.notes ?? []) this.#notes.add(note);
    const isError = result.isError === true;
    const value = isError ? textOf(result.output) : (result.value ?? result.output);
    this.#lease.send({ type: "result", id: message.id, isError, json: JSON.stringify(value) });
  }

  async #dispatch({ name, isText, input }: CallMessage): Promise<ToolResult> {
    const tool = this.#start.tools.get(name)?.tool;
    if (!tool) return { output: `unsupported call: ${name}`, isError: true };
    const callId = `${this.#start.callId}-${++this.#callCount}`;
    const target = { call_id: callId, name: tool.name, namespace: tool.namespace };
    const call: CallEntry = isText
      ? { type: "custom_tool_call", ...target, input }
      : { type: "function_call", ...target, arguments: input };
    return this.#nested.dispatch(call);
  }

  #finish({ end, written }: Extract<FromWorker, { type: "ended" }>): void {
    this.#end = end;
    for (const [key, json] of written ?? []) this.#start.stored.set(key, json);
    if (end.status === "failed" && end.isOverLimit) this.#recordStop("code", end.error);
    for (const reason of end.status === "completed" ? (end.rejections ?? []) : [])
      this.#notes.add(`A promise that the cell never awaited was rejected: ${reason}`);
    if (this.#calls.size > 0 && end.status === "completed")
      this.#notes.add("Calls that the cell had not awaited were stopped when it ended.");
    this.#stopCalls.abort();
  }

  #recordStop(by: "code" | "model", reason: string): void {
    const { report } = this.#start.context;
    report.decide({ kind: "cell", by, outcome: "stopped", subject: `cell ${this.id}`, reason });
  }
}

function sleep(ms: number, signal: AbortSignal): Promise<void> {
  return waitAtMost(ms, new Promise(() => {}), signal);
}
