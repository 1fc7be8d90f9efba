// Takes an open thread's checkpoints. A failure here costs a turn its undo, and never fails it.
import { describeError } from "../../base/errors.ts";
import { uuidV7 } from "../../base/ids.ts";
import type { Contribution, FeatureContext, FeatureTurn } from "../../engine/feature.ts";
import type { Site } from "../../engine/site.ts";
import type { Checkpoints, Limits, Scope, SkippedRoot } from "../../environment/checkpoints/port.ts";
import type { TurnDiff } from "../../protocol/checkpoints.ts";
import { type Memory, memoryFrom, STATE_KEY } from "./memory.ts";
import { changedFilesNote, newsOf, phasesOf } from "./news.ts";
import type { ThreadTurns } from "./thread-turns.ts";

/** While a snapshot is this quick, a front end with a user gets the diff after each patch too. */
const QUICK_SNAPSHOT_MS = 100;

const RECENT_TURNS = 20;

type AnyEffect = Parameters<NonNullable<Contribution["beforeEffect"]>>[0];

interface Running {
  readonly turnId: string;
  /** The work for this turn so far, in order. It never rejects. */
  queue: Promise<void>;
  /** The paths that patches have named. */
  readonly covered: Set<string>;
  hasBegun: boolean;
  /** It failed or was given up, so no more work is done for it. */
  hasFailed: boolean;
  isQuick: boolean;
  hasNewPatch: boolean;
  hasShownDiff: boolean;
}

export class ThreadCheckpoints {
  readonly #context: FeatureContext;
  readonly #limits: Limits;
  readonly #scratch: string | undefined;
  #running: Running | undefined;
  #skipped: readonly SkippedRoot[] = [];
  readonly #uncoveredEnvironments = new Set<string>();
  /** Includes those that a rewind has dropped since. */
  readonly #knownTurns = new Set<string>();
  #hasSettledEarlierRun = false;
  #news: { readonly text: string; readonly told: Memory["told"] } | undefined;

  constructor(context: FeatureContext, limits: Limits) {
    this.#context = context;
    this.#limits = limits;
    this.#scratch = context.request.ephemeral ? uuidV7() : undefined;
  }

  async beforeStep(turn: FeatureTurn): Promise<void> {
    const running = this.#running;
    if (running?.hasNewPatch && running.isQuick && this.#context.request.isAttended) {
      running.hasNewPatch = false;
      await this.#enqueue(running, turn, async (port) =>
        show(await port.diff({ ...this.#scope, turnId: turn.id }), running, turn),
      );
    }
    await this.#lookForNews(turn).catch((error) =>
      turn.report.warn(`Tiro cannot tell whether a turn was undone: ${describeError(error)}`),
    );
  }

  takeNews(): string | undefined {
    const news = this.#news;
    this.#news = undefined;
    if (news) this.#remember({ told: news.told });
    return news?.text;
  }

  async beforeEffect(effect: AnyEffect, turn: FeatureTurn, { environment }: Site): Promise<void> {
    if (effect.type === "permissions" || turn.signal.aborted) return;
    if (environment.id !== this.#context.environment.id) return this.#noteUncovered(environment.id, turn);
    this.#running ??= this.#begin(turn);
    const running = this.#running;
    if (effect.type !== "patch") return running.queue;
    running.hasNewPatch = true;
    const paths = effect.paths.filter((path) => !running.covered.has(path));
    if (paths.length === 0) return running.queue;
    for (const path of paths) running.covered.add(path);
    await this.#enqueue(running, turn, (port) => port.cover({ ...this.#scope, turnId: turn.id, paths }));
  }

  async onTurnEnd(turn: FeatureTurn): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    if (!running) return;
    // Every effect waits for the first snapshot, so a turn that ends before it has changed nothing.
    if (!running.hasBegun) {
      running.hasFailed = true;
      await this.#drop(turn);
    }
    const skipsDiff = this.#context.request.ignoresDiffs;
    await this.#enqueue(running, turn, async (port) =>
      show(await port.finish({ ...this.#scope, turnId: turn.id, skipsDiff }), running, turn),
    );
    // Whatever is left of it must not be taken for a turn that still runs.
    if (running.hasFailed) await this.#drop(turn);
  }

  async carryOver(): Promise<string | undefined> {
    try {
      const turns = await (await this.#port()).list({ ...this.#scope, turnIds: this.#context.turnIds() });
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
    const { config, turnIds } = this.#context;
    const current = turnIds();
    const rewound = [...this.#knownTurns].filter((id) => !current.includes(id));
    for (const id of current) this.#knownTurns.add(id);
    const thread = { turnIds: current, rewound, failed: this.#memory.failed };
    return new ThreadTurns(await this.#port(), this.#scope, thread, config.homes.tiro);
  }

  async close(): Promise<void> {
    if (this.#scratch !== undefined) await (await this.#port()).drop({ scratch: this.#scratch, turnIds: [] });
  }

  get #scope(): Scope {
    return { scratch: this.#scratch, confinement: this.#context.confinement };
  }

  get #memory(): Memory {
    return memoryFrom(this.#context.readState(STATE_KEY));
  }

  #port(): Promise<Checkpoints> {
    return this.#context.environment.checkpoints();
  }

  async #drop(turn: FeatureTurn): Promise<void> {
    await this.#port()
      .then((port) => port.drop({ scratch: this.#scratch, turnIds: [turn.id] }))
      .catch(() => undefined);
  }

  #remember(change: Partial<Memory>): void {
    this.#context.saveState(STATE_KEY, { ...this.#memory, ...change });
  }

  #earlierTurns(turn: FeatureTurn): string[] {
    return this.#context.turnIds().filter((id) => id !== turn.id);
  }

  async #lookForNews(turn: FeatureTurn): Promise<void> {
    const turnIds = this.#earlierTurns(turn);
    if (turnIds.length === 0) return;
    const undos = await (await this.#port()).undos({ scratch: this.#scratch, turnIds });
    const text = newsOf(undos, this.#memory.told);
    this.#news = text === undefined ? undefined : { text, told: phasesOf(undos) };
  }

  #begin(turn: FeatureTurn): Running {
    const flags = {
      hasBegun: false,
      hasFailed: false,
      isQuick: false,
      hasNewPatch: false,
      hasShownDiff: false,
    };
    const running = { turnId: turn.id, queue: Promise.resolve(), covered: new Set<string>(), ...flags };
    if (this.#context.readState(STATE_KEY) === undefined) this.#remember({});
    void this.#enqueue(running, turn, async (port) => {
      await this.#settleEarlierRun(port, turn);
      if (running.hasFailed) return;
      const [{ config, confinement }] = this.#context.sites;
      const { cwd, sandboxPolicy } = config;
      const roots = [
        cwd,
        ...(confinement?.workspaces ?? []),
        ...(sandboxPolicy.type === "workspaceWrite" ? sandboxPolicy.writableRoots : []),
      ];
      const startedAt = Date.now();
      const start = {
        ...this.#scope,
        turnId: turn.id,
        cwd,
        roots,
        skipped: this.#skipped,
        limits: this.#limits,
      };
      this.#noteSkipped(await port.begin(start), turn);
      running.hasBegun = true;
      running.isQuick = Date.now() - startedAt < QUICK_SNAPSHOT_MS;
    });
    return running;
  }

  /** A turn that was killed is finished now, before this one's changes can be taken for its own. */
  async #settleEarlierRun(port: Checkpoints, turn: FeatureTurn): Promise<void> {
    const turnIds = this.#hasSettledEarlierRun ? [] : this.#earlierTurns(turn).slice(-RECENT_TURNS);
    this.#hasSettledEarlierRun = true;
    // What is wrong with an earlier turn shows when somebody undoes it.
    if (turnIds.length > 0) await port.list({ ...this.#scope, turnIds }).catch(() => undefined);
  }

  #noteUncovered(id: string, { report }: FeatureTurn): void {
    if (this.#uncoveredEnvironments.has(id)) return;
    this.#uncoveredEnvironments.add(id);
    const reason = "only the first environment has checkpoints";
    report.warn(`What is done in the environment "${id}" cannot be undone: ${reason}.`);
    report.decide({ kind: "checkpoint", by: "code", outcome: "skipped", subject: id, reason });
  }

  #noteSkipped(skipped: readonly SkippedRoot[], { report }: FeatureTurn): void {
    for (const { root, reason } of skipped) {
      if (this.#skipped.some((known) => known.root === root)) continue;
      report.warn(`No checkpoints are taken of ${root}: ${reason}. There, only patches can be undone.`);
      report.decide({ kind: "checkpoint", by: "code", outcome: "skipped", subject: root, reason });
    }
    this.#skipped = skipped;
  }

  #enqueue(
    running: Running,
    { report }: FeatureTurn,
    work: (port: Checkpoints) => Promise<unknown>,
  ): Promise<void> {
    running.queue = running.queue.then(async () => {
      try {
        if (!running.hasFailed) await work(await this.#port());
      } catch (error) {
        if (running.hasFailed) return;
        running.hasFailed = true;
        const reason = describeError(error).replace(/\.$/, "");
        report.warn(`This turn cannot be undone, because its checkpoint failed: ${reason}.`);
        report.decide({ kind: "checkpoint", by: "code", outcome: "failed", subject: running.turnId, reason });
        this.#remember({ failed: [...this.#memory.failed, running.turnId] });
      }
    });
    return running.queue;
  }
}

function show({ files }: TurnDiff, running: Running, { report }: FeatureTurn): void {
  if (files.length === 0 && !running.hasShownDiff) return;
  running.hasShownDiff = true;
  report.emit({ type: "turnDiff", diff: files.map(({ text }) => text).join("") });
}
