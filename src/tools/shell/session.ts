import { StringDecoder } from "node:string_decoder";
import { abortable, waitAtMost } from "../../base/async.ts";
import type {
  Environment,
  ProcessExit,
  ProcessRequest,
  RunningProcess,
} from "../../environment/environment.ts";
import type { Permit } from "../../permissions/effect.ts";
import type { Typing } from "../../permissions/shell/typed-input.ts";
import type { CommandItem } from "../../protocol/items.ts";
import type { Reporter } from "../../protocol/reporter.ts";
import type { SavedOutput } from "../../store/saved-output.ts";
import type { ToolResult } from "../tool.ts";
import { abortedResult, chunkResult } from "./chunk.ts";
import { CommandOutput } from "./command-output.ts";
import { KEPT_BYTES } from "./head-tail-buffer.ts";
import type { Holds } from "./holds.ts";

// After an interrupt, a command has this long to run its traps and print its last words.
const INTERRUPT_GRACE_MS = 300;

// As with the `timeout` program.
const TIMED_OUT_CODE = 124;

const SENT_TO_BACKGROUND =
  "The user has put this command in the background. Go on without polling it, unless you need its result.";

export interface SessionStart {
  readonly id: number;
  readonly item: CommandItem;
  readonly request: Omit<ProcessRequest, "io">;
  readonly permit: Permit;
  readonly tty: boolean;
  readonly report: Reporter;
  readonly saved: SavedOutput;
}

export interface Wait {
  readonly ms: number;
  readonly tokenLimit: number;
  readonly signal: AbortSignal;
  readonly report: Reporter;
}

/** One command, from its start to its end, which may come many calls later. */
export class Session {
  readonly id: number;
  readonly environmentId: string;
  readonly process: RunningProcess;
  /** Resolves with the finished item. */
  readonly ended: Promise<CommandItem>;
  readonly item: CommandItem;
  readonly permit: Permit;
  /** What has been typed into it and is not finished yet. */
  typing: Typing | undefined;
  readonly #output: CommandOutput;
  #exit: ProcessExit | undefined;
  #wasKilled = false;
  /** Says so, once it has been killed for taking too long. */
  #lateness: string | undefined;
  /** What the model is told behind the last output. */
  #notes: readonly string[] = [];
  #endWait = (): void => {};

  static async start(start: SessionStart, environment: Environment, signal: AbortSignal): Promise<Session> {
    const output = new CommandOutput(environment.outputs ?? start.saved);
    const decoder = new StringDecoder();
    const onOutput = (chunk: Buffer): void => {
      output.append(chunk);
      // Past this much, only the finished item shows the end, so that a flood cannot fill the event queue.
      const delta = output.totalBytes <= KEPT_BYTES ? decoder.write(chunk) : "";
      if (delta) start.report.emit({ type: "itemDelta", itemId: start.item.id, delta });
    };
    const io = { type: start.tty ? "terminal" : "pipe", onOutput } as const;
    return new Session(
      start,
      environment.id,
      await environment.spawn({ ...start.request, io }, signal),
      output,
    );
  }

  private constructor(
    { id, item, permit, report }: SessionStart,
    environmentId: string,
    process: RunningProcess,
    output: CommandOutput,
  ) {
    this.id = id;
    this.environmentId = environmentId;
    this.process = process;
    this.item = item;
    this.permit = permit;
    this.#output = output;
    const startedAt = Date.now();
    this.ended = process.exited.then((exit) => this.#finish(exit, Date.now() - startedAt, report));
  }

  get command(): string {
    return this.item.command;
  }

  /** Undefined while it runs. */
  get exitCode(): number | undefined {
    return this.#exit?.code;
  }

  async kill(): Promise<void> {
    this.#wasKilled ||= this.#exit === undefined;
    this.process.kill();
    await this.ended;
  }

  killAfter(ms: number): void {
    const timer = setTimeout(() => {
      this.#lateness = `It was killed after ${ms} ms. If it needs longer, raise timeout_ms.`;
      this.process.kill();
    }, ms);
    void this.process.exited.then(() => clearTimeout(timer));
  }

  /** The call that waits for it returns at once, and the command goes on. */
  sendToBackground(): void {
    this.#endWait();
  }

  /** Waits for the command to end or the time to pass, and gives what it has printed since the last call. */
  async wait(wait: Wait, holds: Holds): Promise<ToolResult & { isRunning: boolean }> {
    const { tokenLimit, signal, report } = wait;
    const startedAt = performance.now();
    const wasReleased = await this.#waitUnlessReleased(wait, holds);
    const wasAborted = signal.aborted && this.#exit === undefined;
    if (wasAborted) await this.#abort();
    const seconds = (performance.now() - startedAt) / 1000;

    // Together with the output: if it ends while that is being saved, the rest is for the next call.
    const exit = this.#exit;
    const notes = wasReleased && !exit ? [SENT_TO_BACKGROUND] : this.#notes;
    const excerpt = await this.#output.takeUnread(tokenLimit);
    if (excerpt.wasCut) {
      const reason = `${excerpt.originalTokens} tokens are over the limit of ${tokenLimit}`;
      report.decide({ kind: "output", by: "code", outcome: "cut", subject: this.command, reason });
    }
    if (wasAborted) return { ...abortedResult(excerpt, seconds), isRunning: false };
    const result = chunkResult({ sessionId: this.id, excerpt, seconds, exit, notes });
    return { ...result, isRunning: exit === undefined };
  }

  async #finish(exit: ProcessExit, durationMs: number, report: Reporter): Promise<CommandItem> {
    const hasOwnEnd = !this.#wasKilled && exit.lost === undefined;
    const code = this.#lateness ? TIMED_OUT_CODE : exit.code;
    this.#output.end();
    for (const reason of exit.repairs) {
      report.warn(reason);
      report.decide({ kind: "process", by: "code", outcome: "reverted", subject: this.command, reason });
    }
    const text = this.#output.text();
    const trouble = hasOwnEnd ? (this.#lateness ?? (await this.permit.examine?.(text, code))) : exit.lost;
    if (exit.lost) report.warn(exit.lost);
    this.#notes = [...exit.repairs, ...(trouble ? [trouble] : [])];
    this.#exit = { ...exit, code };
    const exitCode = hasOwnEnd ? code : null;
    const status = exitCode === 0 ? "completed" : "failed";
    return { ...this.item, status, exitCode, aggregatedOutput: text || null, durationMs };
  }

  async #waitUnlessReleased({ ms, signal }: Wait, holds: Holds): Promise<boolean> {
    const release = new AbortController();
    this.#endWait = () => release.abort();
    const over = abortable(this.ended, release.signal);
    await waitAtMost(ms, over, signal);
    if (holds.count > 0) await abortable(Promise.race([over, holds.lifted()]), signal).catch(() => {});
    return release.signal.aborted;
  }

  async #abort(): Promise<void> {
    this.#wasKilled = true;
    // Not SIGINT: a background subshell ignores that, and would go on to its next command.
    this.process.signal("SIGTERM");
    await waitAtMost(INTERRUPT_GRACE_MS, this.ended);
    await this.kill();
  }
}
