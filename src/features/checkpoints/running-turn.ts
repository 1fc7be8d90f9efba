// The checkpoint of the turn that runs: a snapshot before its first effect, and another at its end.
import type { FeatureTurn } from "../../engine/feature.ts";
import type { Checkpoints, SkippedRoot } from "../../environment/checkpoints/port.ts";
import type { TurnDiff } from "../../protocol/checkpoints.ts";
import { OpenCheckpoint } from "./open-checkpoint.ts";
import type { ThreadStore } from "./thread-store.ts";

/** While a snapshot is this quick, a front end with a user gets the diff after each patch too. */
const QUICK_SNAPSHOT_MS = 100;

/** What a turn's first snapshot needs of the thread's earlier ones. */
export interface Beginning {
  /** Finishes what would otherwise be taken for this turn's changes. */
  settle(port: Checkpoints): Promise<void>;
  readonly skipped: readonly SkippedRoot[];
  onSkipped(skipped: readonly SkippedRoot[]): void;
}

export class RunningTurn {
  readonly #store: ThreadStore;
  readonly #turn: FeatureTurn;
  readonly #checkpoint: OpenCheckpoint;
  #hasBegun = false;
  #isQuick = false;
  #hasNewPatch = false;
  #hasShownDiff = false;

  constructor(store: ThreadStore, turn: FeatureTurn, { settle, skipped, onSkipped }: Beginning) {
    this.#store = store;
    this.#turn = turn;
    this.#checkpoint = new OpenCheckpoint(store, { id: turn.id, name: "This turn", report: turn.report });
    void this.#checkpoint.enqueue(settle);
    void this.#checkpoint.enqueue(async (port, target) => {
      const startedAt = Date.now();
      onSkipped(await port.begin({ ...target, ...this.#place(), skipped, limits: store.limits }));
      this.#hasBegun = true;
      this.#isQuick = Date.now() - startedAt < QUICK_SNAPSHOT_MS;
    });
  }

  beforeCommand(): Promise<void> {
    return this.#checkpoint.settled;
  }

  beforePatch(paths: readonly string[]): Promise<void> {
    this.#hasNewPatch = true;
    return this.#checkpoint.cover(paths);
  }

  async showNewPatches(): Promise<void> {
    if (!this.#hasNewPatch || !this.#isQuick || !this.#store.context.request.isAttended) return;
    this.#hasNewPatch = false;
    await this.#checkpoint.enqueue(async (port, target) => this.#show(await port.diff(target)));
  }

  async finish(): Promise<void> {
    // Every effect waits for the first snapshot, so a turn that ends before it has changed nothing.
    if (!this.#hasBegun) await this.#checkpoint.giveUp();
    const skipsDiff = this.#store.context.request.ignoresDiffs;
    await this.#checkpoint.finish(async (port, target) =>
      this.#show(await port.finish({ ...target, skipsDiff })),
    );
  }

  #place(): { cwd: string; roots: string[] } {
    const [{ config, confinement }] = this.#store.context.sites;
    const { cwd, sandboxPolicy } = config;
    const writable = sandboxPolicy.type === "workspaceWrite" ? sandboxPolicy.writableRoots : [];
    return { cwd, roots: [cwd, ...(confinement?.workspaces ?? []), ...writable] };
  }

  #show({ files }: TurnDiff): void {
    if (files.length === 0 && !this.#hasShownDiff) return;
    this.#hasShownDiff = true;
    this.#turn.report.emit({ type: "turnDiff", diff: files.map(({ text }) => text).join("") });
  }
}
