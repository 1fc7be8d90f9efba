import { truncateMiddle } from "../../context/truncate.ts";
import type { Event, TurnEnd } from "../../protocol/events.ts";
import type { AgentSummary } from "../../protocol/extensions/agents.ts";
import type { HistoryEntry } from "../../protocol/history.ts";
import type { UserInput } from "../../protocol/items.ts";
import type { Reporter } from "../../protocol/reporter.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import { ASKING, activityOf } from "./activity.ts";
import type { AgentRecord } from "./ledger.ts";
import { shortened } from "./shorten.ts";
import { AFTER_DENIALS, AFTER_ERROR } from "./wording.ts";

const ERROR_TOKENS = 900;

export type Stopper = "user" | "model" | "code";
type State = AgentRecord["state"];

interface AgentListener {
  readonly report: Pick<Reporter, "decide" | "warn">;
  readonly maxRuntimeMs: number;
  save(record: AgentRecord): void;
  onChange(agent: Agent): void;
  /** Once for each stretch of work, however that ended. */
  onEnd(agent: Agent, state: State): void;
}

/** What is known of the turn that runs. */
interface Work {
  readonly timer: NodeJS.Timeout;
  answer?: string;
  activity?: string;
  wasDenied?: true;
}

/** One child, in memory or not. It follows its thread's events, and turns them into a state. */
export class Agent {
  record: AgentRecord;
  /** Kept while an agent that has no rollout is unloaded. */
  history: readonly HistoryEntry[] | undefined;
  /** The messages that it has sent since an ancestor last gave it a task. */
  sentCount = 0;
  readonly #listener: AgentListener;
  /** Submissions that the thread has neither taken nor refused yet. */
  readonly #unanswered = new Set<string>();
  #thread: ThreadHandle | undefined;
  #ended = Promise.resolve();
  #work: Work | undefined;
  #stopReason: string | undefined;

  constructor(record: AgentRecord, listener: AgentListener) {
    this.record = record;
    this.#listener = listener;
  }

  get path(): string {
    return this.record.path;
  }

  get isLoaded(): boolean {
    return this.#thread !== undefined;
  }

  get isBusy(): boolean {
    return this.#work !== undefined || this.#unanswered.size > 0;
  }

  get summary(): AgentSummary {
    const { threadId, path, nickname, role, model, worktree, state } = this.record;
    return { threadId, path, nickname, role, model, worktree, state, activity: this.#work?.activity ?? null };
  }

  update(change: Partial<AgentRecord>): void {
    this.record = { ...this.record, ...change };
    this.#listener.save(this.record);
    this.#listener.onChange(this);
  }

  attach(thread: ThreadHandle): void {
    this.#thread = thread;
    this.#ended = this.#follow(thread);
  }

  /** Starts a turn, or steers the running one. It must be loaded. */
  assign(input: readonly UserInput[]): void {
    if (!this.#thread) throw new Error(`${this.path} is not loaded`);
    this.#unanswered.add(this.#thread.submit({ type: "input", input }));
    this.#markRunning();
  }

  /** `reason` completes "interrupted, because …". */
  stop(by: Stopper, reason: string): void {
    if (!this.isBusy) return;
    if (this.#stopReason === undefined)
      this.#listener.report.decide({ kind: "agent", by, outcome: "stopped", subject: this.path, reason });
    this.#stopReason ??= reason;
    this.#thread?.submit({ type: "interrupt" });
  }

  /** Ends its turn and its processes. */
  async unload(): Promise<void> {
    this.#thread?.submit({ type: "shutdown" });
    await this.#ended;
  }

  async #follow(thread: ThreadHandle): Promise<void> {
    for await (const event of thread.events) this.#observe(event);
    this.#thread = undefined;
    const wasBusy = this.isBusy;
    this.#unanswered.clear();
    if (wasBusy) this.#end({ status: "interrupted" });
  }

  #observe(event: Event): void {
    if (event.type === "warning") this.#listener.report.warn(event.message);
    if (event.type === "inputAccepted" || event.type === "turnStarted") this.#begin();
    if (event.type === "inputAccepted") this.#unanswered.delete(event.submissionId);
    if (event.type === "submissionRefused" && this.#unanswered.delete(event.submissionId))
      this.#refused(event.message);
    if (event.type === "turnCompleted") this.#end(event.end);

    const work = this.#work;
    if (!work) return;
    if (event.type === "itemCompleted" && event.item.type === "agentMessage" && !event.item.cutShort)
      work.answer = event.item.text;
    if (event.type === "decision" && event.decision.kind === "review" && event.decision.outcome === "stopped")
      work.wasDenied = true;
    const activity = activityOf(event);
    if (activity === undefined || activity === work.activity) return;
    // The time that the user takes is not the agent's.
    if (work.activity === ASKING) work.timer.refresh();
    work.activity = activity;
    this.#listener.onChange(this);
  }

  #begin(): void {
    const { maxRuntimeMs } = this.#listener;
    const onLate = (): void => {
      if (this.#work?.activity !== ASKING) this.stop("code", `it ran for over ${maxRuntimeMs / 1000} s`);
    };
    this.#work ??= { timer: setTimeout(onLate, maxRuntimeMs) };
    this.#markRunning();
  }

  #markRunning(): void {
    if (this.record.state.status !== "running") this.update({ state: { status: "running", message: null } });
  }

  #refused(message: string): void {
    if (this.#work) this.#listener.report.warn(`${this.path} did not take its new input: ${message}`);
    else this.#end({ status: "failed", error: { message } });
  }

  #end(end: TurnEnd): void {
    const state = this.#stateAfter(end);
    clearTimeout(this.#work?.timer);
    this.#work = undefined;
    this.#stopReason = undefined;
    this.#listener.onEnd(this, state);
    if (!this.isBusy) this.update({ state });
  }

  #stateAfter(end: TurnEnd): State {
    if (end.status === "failed") {
      const advice = this.#work?.wasDenied ? AFTER_DENIALS : AFTER_ERROR;
      return { status: "errored", message: `${truncateMiddle(end.error.message, ERROR_TOKENS)}\n${advice}` };
    }
    if (end.status === "interrupted")
      return { status: "interrupted", message: this.#stopReason ?? "the user stopped it" };

    const message = shortened(this.#work?.answer ?? "", "report", this.path, this.#listener.report);
    return { status: "completed", message };
  }
}
