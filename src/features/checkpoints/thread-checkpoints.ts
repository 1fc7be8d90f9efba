// Takes an open thread's checkpoints. A failure here costs a turn its undo, and never fails it.
import { describeError } from "../../base/errors.ts";
import type { AnyEffect, FeatureContext, FeatureTurn } from "../../engine/feature.ts";
import type { Site } from "../../engine/site.ts";
import type { Checkpoints, Limits, SkippedRoot } from "../../environment/checkpoints/port.ts";
import { LaterPatches } from "./later-patches.ts";
import { type Memory, STATE_KEY } from "./memory.ts";
import { changedFilesNote, newsOf, phasesOf } from "./news.ts";
import { RunningTurn } from "./running-turn.ts";
import { ThreadStore } from "./thread-store.ts";
import type { ThreadTurns } from "./thread-turns.ts";

const RECENT_CHECKPOINTS = 20;

type Report = FeatureContext["report"];

export class ThreadCheckpoints {
  readonly #context: FeatureContext;
  readonly #store: ThreadStore;
  readonly #later: LaterPatches;
  #running: RunningTurn | undefined;
  #lastFinish = Promise.resolve();
  #skipped: readonly SkippedRoot[] = [];
  /** The environments, and the agents after each turn, that the user has been told are not covered. */
  readonly #uncovered = new Set<string>();
  /** Includes those that a rewind has dropped since. */
  readonly #knownIds = new Set<string>();
  #hasSettledEarlierRun = false;
  #news: { readonly text: string; readonly told: Memory["told"] } | undefined;

  constructor(context: FeatureContext, limits: Limits) {
    this.#context = context;
    this.#store = new ThreadStore(context, limits);
    this.#later = new LaterPatches(this.#store);
  }

  async beforeStep(turn: FeatureTurn): Promise<void> {
    await this.#running?.showNewPatches();
    await this.#lookForNews(turn).catch((error) =>
      turn.report.warn(`Tiro cannot tell whether a turn was undone: ${describeError(error)}`),
    );
  }

  takeNews(): string | undefined {
    const news = this.#news;
    this.#news = undefined;
    if (news) this.#store.remember({ told: news.told });
    return news?.text;
  }

  async beforeEffect(effect: AnyEffect, turn: FeatureTurn, site: Site): Promise<void> {
    if (effect.type === "permissions" || turn.signal.aborted || !this.#covers(site, turn.report)) return;
    this.#running ??= this.#begin(turn);
    await (effect.type === "patch" ? this.#running.beforePatch(effect.paths) : this.#running.beforeCommand());
  }

  async beforeIdleEffect(effect: AnyEffect, site: Site, agent: string): Promise<(() => void) | undefined> {
    const isWritable = site.config.sandboxPolicy.type !== "readOnly";
    const mayWrite = effect.type === "patch" || (effect.type === "command" && isWritable);
    if (!mayWrite || !this.#covers(site, this.#context.report)) return undefined;
    // A turn that has been told to end takes its last snapshot first, or both would claim the change.
    await this.#finishRunning();
    const onEnd = effect.type === "patch" ? await this.#later.cover(effect.paths) : undefined;
    if (onEnd) return onEnd;
    await this.#later.settled;
    this.#noteIdleWork(agent);
    return undefined;
  }

  onTurnEnd(): Promise<void> {
    return this.#finishRunning();
  }

  async carryOver(): Promise<string | undefined> {
    try {
      const port = await this.#store.port();
      const turns = await port.list({ ...this.#store.scope, turnIds: this.#store.ids() });
      const paths = turns
        .filter(({ status }) => status !== "undone")
        .reverse()
        .flatMap((turn) => turn.paths);
      return changedFilesNote([...new Set(paths)]);
    } catch (error) {
      this.#context.report.warn(`The summary lacks the files that commands changed: ${describeError(error)}`);
      return undefined;
    }
  }

  async turns(): Promise<ThreadTurns> {
    const { ThreadTurns } = await import("./thread-turns.ts");
    await this.#later.settled;
    const { config, turnIds } = this.#context;
    const current = new Set(this.#store.ids());
    const rewound = [...this.#knownIds].filter((id) => !current.has(id));
    for (const id of current) this.#knownIds.add(id);
    const thread = { ...this.#store.memory, turnIds: turnIds(), rewound };
    return new ThreadTurns(await this.#store.port(), this.#store.scope, thread, config.homes.tiro);
  }

  async close(): Promise<void> {
    await this.#later.settled;
    await this.#store.close();
  }

  async #lookForNews(turn: FeatureTurn): Promise<void> {
    const turnIds = this.#store.ids(turn.id);
    if (turnIds.length === 0) return;
    const undos = await (await this.#store.port()).undos({ scratch: this.#store.scratch, turnIds });
    const text = newsOf(undos, this.#store.memory.told);
    this.#news = text === undefined ? undefined : { text, told: phasesOf(undos) };
  }

  #begin(turn: FeatureTurn): RunningTurn {
    if (this.#context.readState(STATE_KEY) === undefined) this.#store.remember({});
    return new RunningTurn(this.#store, turn, {
      settle: (port) => this.#settleEarlier(port, turn),
      skipped: this.#skipped,
      onSkipped: (skipped) => this.#noteSkipped(skipped, turn.report),
    });
  }

  #finishRunning(): Promise<void> {
    if (this.#running) this.#lastFinish = this.#running.finish();
    this.#running = undefined;
    return this.#lastFinish;
  }

  /** A turn that was killed is finished now, before this one's changes can be taken for its own. */
  async #settleEarlier(port: Checkpoints, turn: FeatureTurn): Promise<void> {
    await this.#later.settled;
    const turnIds = this.#hasSettledEarlierRun ? [] : this.#store.ids(turn.id).slice(-RECENT_CHECKPOINTS);
    this.#hasSettledEarlierRun = true;
    // What is wrong with an earlier turn shows when somebody undoes it.
    if (turnIds.length > 0) await port.list({ ...this.#store.scope, turnIds }).catch(() => undefined);
  }

  #covers({ environment: { id } }: Site, report: Report): boolean {
    if (id === this.#context.environment.id) return true;
    if (this.#isNews(id)) {
      const reason = "only the first environment has checkpoints";
      noteGap(id, reason, `What is done in the environment "${id}" cannot be undone: ${reason}.`, report);
    }
    return false;
  }

  #noteIdleWork(agent: string): void {
    if (!this.#isNews(`${agent} after ${this.#context.turnIds().at(-1)}`)) return;
    const warning = "A sub-agent is at work between turns. What its commands change then cannot be undone.";
    noteGap(agent, "it runs commands between the thread's turns", warning, this.#context.report);
  }

  #noteSkipped(skipped: readonly SkippedRoot[], report: Report): void {
    for (const { root, reason } of skipped) {
      if (this.#skipped.some((known) => known.root === root)) continue;
      const warning = `No checkpoints are taken of ${root}: ${reason}. There, only patches can be undone.`;
      noteGap(root, reason, warning, report);
    }
    this.#skipped = skipped;
  }

  #isNews(gap: string): boolean {
    const isKnown = this.#uncovered.has(gap);
    this.#uncovered.add(gap);
    return !isKnown;
  }
}

function noteGap(subject: string, reason: string, warning: string, report: Report): void {
  report.warn(warning);
  report.decide({ kind: "checkpoint", by: "code", outcome: "skipped", subject, reason });
}
