// An open thread, followed event by event.
import { setImmediate as readKeys } from "node:timers/promises";
import type { Decision } from "../../protocol/decisions.ts";
import type { Event, Op, TaskKind, TurnEnd } from "../../protocol/events.ts";
import type { Goal } from "../../protocol/extensions/goals.ts";
import type { Item } from "../../protocol/items.ts";
import type { StoredThread } from "../../protocol/stored-threads.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import { type ContextUsage, NO_USAGE } from "../../protocol/usage.ts";
import { AgentTree } from "./agent-tree.ts";
import { Asker } from "./asker.ts";
import { goalNotice } from "./goal-status.ts";
import type { Notify } from "./notify.ts";
import { Submissions } from "./submissions.ts";
import { failure, note } from "./transcript/cell.ts";
import { planLines, typedText } from "./transcript/items.ts";
import { noticeOf } from "./transcript/notices.ts";
import type { Transcript } from "./transcript/transcript.ts";
import { type TurnProgress, trackTurn, turnSummary } from "./transcript/turn-end.ts";
import type { Ui } from "./ui.ts";
import type { VoiceLink } from "./voice/link.ts";

/** However fast events come, keys are read this often. */
const SLICE_MS = 4;
const DELTA_SLICE_LENGTH = 2000;

export interface SessionListener {
  /** A turn has ended, or what was sent has been refused. */
  onIdle(wentWell: boolean): void;
  readonly notify: Notify;
}

export class Session {
  readonly thread: ThreadHandle;
  readonly asker: Asker;
  readonly agents = new AgentTree();
  /** Resolves when the thread's events have ended. */
  ended = Promise.resolve();
  isClosing = false;
  name: string | null = null;
  turn: TurnProgress | undefined;
  usage = NO_USAGE;
  context: ContextUsage | undefined;
  lastAnswer: string | undefined;
  goal: Goal | null = null;
  /** The one that the latest turn has proposed. */
  proposedPlan: string | undefined;
  voice: VoiceLink | undefined;
  /** The request that began each turn, oldest first. */
  prompts: { readonly turnId: string; readonly text: string }[] = [];
  /** Those of the latest turn. */
  decisions: Decision[] = [];
  readonly sent = new Submissions();
  readonly #ui: Ui;
  readonly #transcript: Transcript;
  readonly #listener: SessionListener;
  #sliceStart = 0;

  constructor(thread: ThreadHandle, ui: Ui, transcript: Transcript, listener: SessionListener) {
    this.thread = thread;
    this.asker = new Asker(ui, thread, transcript, listener.notify);
    this.#ui = ui;
    this.#transcript = transcript;
    this.#listener = listener;
  }

  get isBusy(): boolean {
    return this.turn !== undefined || !this.sent.isEmpty;
  }

  follow(): void {
    this.ended = this.#readEvents();
  }

  replay({ summary, turns, usage }: StoredThread, heading: string | undefined): void {
    this.name = summary.name;
    this.usage = usage;
    this.prompts = [];
    this.lastAnswer = undefined;
    this.#transcript.replace(heading, () => {
      for (const { id, items, status, error } of turns) {
        for (const item of items) this.#complete(item, id);
        if (error) this.#transcript.add(failure(error.message));
        if (status === "interrupted") this.#transcript.add(note("Interrupted"));
      }
    });
  }

  /** `text` goes back to the composer if the thread refuses it. */
  send(op: Op, text: string): void {
    const message = this.isBusy ? "steer" : "prompt";
    this.sent.add(this.thread.submit(op), { text, kind: op.type === "input" ? message : "other" });
  }

  interrupt(): void {
    if (this.turn) this.turn.isInterrupting = true;
    this.thread.submit({ type: "interrupt" });
  }

  /** Expects the thread's events to end, and does not close it. */
  leave(): void {
    this.isClosing = true;
  }

  async close(): Promise<void> {
    this.isClosing = true;
    this.thread.submit({ type: "shutdown" });
    await this.ended;
  }

  async #readEvents(): Promise<void> {
    try {
      for await (const event of this.thread.events) {
        if (event.type === "itemDelta") await this.#extend(event);
        else this.#handle(event);
        await this.#breathe();
      }
    } finally {
      this.asker.withdrawAll();
      this.voice?.stop();
    }
  }

  async #extend({ itemId, delta, isRaw }: Extract<Event, { type: "itemDelta" }>): Promise<void> {
    if (isRaw && this.#transcript.reasoning !== "raw") return;
    for (let start = 0; start < delta.length; start += DELTA_SLICE_LENGTH) {
      this.#transcript.extend(itemId, delta.slice(start, start + DELTA_SLICE_LENGTH));
      await this.#breathe();
    }
  }

  async #breathe(): Promise<void> {
    this.#ui.refresh();
    if (performance.now() - this.#sliceStart < SLICE_MS) return;
    await readKeys();
    this.#sliceStart = performance.now();
  }

  #handle(event: Event): void {
    if (event.type === "inputAccepted") this.#accept(event.submissionId, event.turnId);
    if (event.type === "submissionRefused") this.#refuse(event.submissionId, event.message);
    if (event.type === "turnStarted") this.#beginTurn(event.turnId, event.task);
    if (event.type === "turnCompleted") this.#endTurn(event.end);
    if (event.type === "itemStarted") this.#transcript.start(event.item);
    if (event.type === "itemCompleted") this.#complete(event.item, event.turnId);
    if (event.type === "decision") this.decisions.push(event.decision);
    if (event.type === "warning") this.#transcript.noteWarning(event.message);
    if (event.type === "voice") this.voice?.follow(event.update);
    const notice =
      this.agents.follow(event) ?? goalNotice(event, this.goal) ?? noticeOf(event, this.turn?.retryCause);
    if (notice) this.#transcript.add(notice);
    this.asker.follow(event);
    this.#track(event);
  }

  #track(event: Event): void {
    if (event.type === "settingsChanged") this.#transcript.cwd = event.info.cwd;
    if (event.type === "tokenUsage" || event.type === "rewound") this.context = event.context;
    if (event.type === "tokenUsage") this.usage = event.total;
    if (event.type === "goalChanged") this.goal = event.goal;
    if (this.turn) trackTurn(this.turn, event);
  }

  #accept(submissionId: string, turnId: string): void {
    this.sent.accept(submissionId, turnId);
    if (!this.turn) this.#beginTurn(turnId, "regular");
  }

  #refuse(submissionId: string, message: string): void {
    const text = this.sent.withdraw(submissionId);
    this.#transcript.add(failure(message));
    if (text !== undefined) this.#ui.composer.restore(text);
    if (!this.isBusy) this.#listener.onIdle(false);
  }

  #beginTurn(id: string, task: TaskKind): void {
    this.turn = { id, task, startedAt: performance.now(), changes: [] };
    this.decisions = [];
    this.proposedPlan = undefined;
  }

  #endTurn(end: TurnEnd): void {
    const { turn } = this;
    this.turn = undefined;
    this.#transcript.endTurn();
    this.sent.dropAllOf(turn?.id);
    const plan = turn?.plan;
    if (plan) this.#transcript.add(({ width }) => planLines(plan, width));
    if (end.status === "failed") this.#transcript.add(failure(end.error.message));
    if (turn?.task === "regular") this.#transcript.add(turnSummary(turn, end, this.thread.info.cwd));
    if (end.status !== "interrupted" && this.goal?.status !== "active")
      this.#listener.notify(
        "agent-turn-complete",
        end.status === "failed" ? end.error.message : (this.lastAnswer ?? "Done"),
      );
    this.#listener.onIdle(end.status === "completed");
    if (end.status === "completed" && turn?.task === "regular") this.#askForName();
  }

  /** The thread asks its model at most once. Nothing waits for that, and nothing depends on it. */
  #askForName(): void {
    if (this.name !== null || this.isClosing) return;
    const show = (name: string | null): void => {
      this.name ??= name;
      this.#ui.refresh();
    };
    this.thread.request("generateName", {}).then(show, () => {});
  }

  #complete(item: Item, turnId: string): void {
    this.#transcript.complete(item);
    if (item.type === "agentMessage" || item.type === "plan") this.lastAnswer = item.text;
    if (item.type === "plan" && !item.cutShort) this.proposedPlan = item.text;
    if (item.type === "fileChange" && item.status === "completed") this.turn?.changes.push(...item.changes);
    if (item.type === "contextCompaction") this.context = item.context ?? this.context;
    if (item.type !== "userMessage") return;
    if (this.prompts.at(-1)?.turnId !== turnId) this.prompts.push({ turnId, text: typedText(item.content) });
    this.sent.dropOldestOf(turnId);
  }
}
