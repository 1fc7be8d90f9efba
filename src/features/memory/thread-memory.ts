// A thread with memory on: it is shown the summary, records what a later run must know, and starts that run.
import { describeError } from "../../base/errors.ts";
import type { Section } from "../../context/sections.ts";
import type { Contribution, FeatureContext, RequestEnd } from "../../engine/feature.ts";
import { isFromModel } from "../../model/request-body.ts";
import type { Event } from "../../protocol/events.ts";
import { type HistoryEntry, isCall } from "../../protocol/history.ts";
import { isRunDue, startRun } from "./background.ts";
import { isSamePlace, type Mark, parseMark, placeOf } from "./mark.ts";
import { Memory } from "./memory.ts";
import { memorySections, summariesOf } from "./sections.ts";
import { type MemorySettings, memorySettings } from "./settings.ts";
import { FORMAT } from "./stored.ts";
import { CITATION_TAGS, STATE_KEY, withdraw } from "./switch.ts";
import { noteTool, readTools } from "./tools.ts";

const THREAD_ID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

/** Items that may bring in content from neither the user nor the workspace. */
const OUTSIDE_ITEMS: Readonly<Record<string, string>> = {
  webSearch: "a web search",
  mcpToolCall: "an MCP call",
  dynamicToolCall: "a client's tool",
  collabAgentToolCall: "a sub-agent",
};

export function threadMemory(context: FeatureContext): Contribution {
  const settings = memorySettings(context.config.layers);
  const memory = new Memory(context.config.homes);
  const thread = new ThreadMemory(context, settings, memory);
  // Commands on another machine cannot reach the files.
  const isRemote = context.config.environments[0]?.remote !== undefined;
  const tools = [
    ...(settings.uses && (settings.hasReadTools || isRemote) ? readTools(memory.folder) : []),
    ...(thread.isRemembered ? [noteTool(context, memory, () => thread.taint)] : []),
  ];
  const spans = CITATION_TAGS.map((tag) => ({ tag, onText: (text: string) => thread.cite(text) }));
  return {
    tools: () => tools,
    spans: () => spans,
    sections: () => thread.sections(),
    onTurnStart: () => thread.beginTurn(),
    beforeStep: () => thread.notePlace(),
    onRequest() {
      const latest = context.history().findLast((entry) => isFromModel(entry) || isClientResult(entry));
      if (latest && isClientResult(latest)) thread.noteTaint("a client's context");
      return (end) => thread.afterRequest(end);
    },
    onEvent: (event) => thread.noteEvent(event),
    onCall() {
      if (context.history().findLast(isCall)?.name === "tool_search") thread.noteTaint("a tool search");
    },
  };
}

function isClientResult(entry: HistoryEntry): boolean {
  return entry.type === "message" && entry.output_of !== undefined;
}

class ThreadMemory {
  /** Only a stored root thread is read, takes notes and starts a run. */
  readonly isRemembered: boolean;
  readonly #context: FeatureContext;
  readonly #settings: MemorySettings;
  readonly #memory: Memory;
  #sections: readonly Section[] | undefined;
  #lastShown: string | undefined;
  #hasHadTurn = false;
  #isRunDue = false;

  constructor(context: FeatureContext, settings: MemorySettings, memory: Memory) {
    this.#context = context;
    this.#settings = settings;
    this.#memory = memory;
    this.isRemembered = settings.generates && !context.request.ephemeral && !context.request.agent;
  }

  get #mark(): Mark | undefined {
    return parseMark(this.#context.readState(STATE_KEY));
  }

  /** What rules the thread out, under the user's settings. */
  get taint(): string | undefined {
    return (this.#settings.excludesTainted && this.#mark?.taint) || undefined;
  }

  beginTurn(): void {
    this.#sections = undefined;
    if (!this.isRemembered) {
      withdraw(this.#context);
      return;
    }
    this.#markThread();
    // A second copy of the embedded model would take the first one's memory and cores.
    if (!this.#hasHadTurn && !this.#context.config.model.embedded)
      this.#isRunDue = this.#attempt(() => isRunDue(this.#memory.ledger.lastRun(), Date.now())) ?? false;
    this.#hasHadTurn = true;
  }

  /** A run waits for the thread's first response, which tells how much of the rate limits is left. */
  afterRequest({ status, headroomPercent = 100 }: RequestEnd): void {
    if (!this.#isRunDue || status !== "completed") return;
    this.#isRunDue = false;
    if (headroomPercent < this.#settings.minHeadroomPercent) this.#postponeRun(headroomPercent);
    else this.#attempt(() => this.#startRun());
  }

  /** The summary is read once a turn. */
  sections(): readonly Section[] {
    if (this.#sections) return this.#sections;
    const { folder } = this.#memory;
    const summaries = this.#settings.uses ? this.#attempt(() => summariesOf(folder)) : undefined;
    if (summaries && summaries !== this.#lastShown) {
      const reason = "memory is on, and there is a summary";
      this.#context.report.decide({
        kind: "memory",
        by: "code",
        outcome: "shown",
        subject: "summary",
        reason,
      });
    }
    this.#lastShown = summaries;
    this.#sections = memorySections(summaries, this.#settings.version);
    return this.#sections;
  }

  notePlace(): void {
    const mark = this.#mark;
    const place = placeOf(this.#context.config.model.provider);
    if (!mark || isSamePlace(place, mark.places.at(-1))) return;
    this.#save({ ...mark, places: [...mark.places.filter((other) => !isSamePlace(place, other)), place] });
  }

  noteEvent(event: Event): void {
    const source = event.type === "itemStarted" && OUTSIDE_ITEMS[event.item.type];
    if (source) this.noteTaint(source);
  }

  /** It is recorded whatever the settings say, since they may change before the thread is read. */
  noteTaint(source: string): void {
    const mark = this.#mark;
    if (!mark || mark.taint !== null) return;
    this.#save({ ...mark, taint: source });
    if (!this.#settings.excludesTainted) return;
    this.#context.report.decide({
      kind: "memory",
      by: "code",
      outcome: "tainted",
      subject: this.#context.threadId,
      reason: `${source} brought in outside content, so the thread is not remembered`,
      source: "memories.disable_on_external_context",
    });
  }

  cite(block: string): void {
    for (const subject of new Set(block.match(THREAD_ID))) {
      if (!this.#attempt(() => this.#memory.ledger.countUse(subject))) continue;
      const reason = "the answer drew on its memory";
      this.#context.report.decide({ kind: "memory", by: "model", outcome: "cited", subject, reason });
    }
  }

  /** A thread whose earlier turns ran with memory off gets no mark. */
  #markThread(): void {
    const { threadId } = this.#context;
    const mark = this.#mark;
    if (mark && !mark.lineage.includes(threadId))
      this.#save({ ...mark, lineage: [...mark.lineage, threadId] });
    else if (!mark && this.#context.turnIds().length <= 1)
      this.#save({ version: FORMAT, lineage: [threadId], places: [], taint: null });
    this.notePlace();
  }

  #postponeRun(headroomPercent: number): void {
    this.#context.report.decide({
      kind: "memory",
      by: "code",
      outcome: "postponed",
      subject: "run",
      reason: `only ${Math.floor(headroomPercent)}% of a rate limit is left`,
      source: "memories.min_rate_limit_remaining_percent",
    });
  }

  #startRun(): void {
    startRun(this.#context, (error) => this.#warn(error));
    const reason = "a run was due; `tiro memory show` tells how it went";
    this.#context.report.decide({ kind: "memory", by: "code", outcome: "started", subject: "run", reason });
  }

  #save(mark: Mark): void {
    this.#context.saveState(STATE_KEY, mark);
  }

  /** Trouble with the memory fails no turn. */
  #attempt<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      this.#warn(error);
      return undefined;
    }
  }

  #warn(error: unknown): void {
    this.#context.report.warn(
      `Cannot use the memory in ${this.#memory.folder.path}: ${describeError(error)}`,
    );
  }
}
