// What sub-agents patch between two turns. The user edits then too, and a snapshot could not tell whose change is
// whose. So each patch gets a checkpoint of only its own paths, which is finished as soon as the patch is.
import { laterId, MAX_LATER_CHECKPOINTS } from "./memory.ts";
import { OpenCheckpoint } from "./open-checkpoint.ts";
import type { ThreadStore } from "./thread-store.ts";

/** Patches that overlap in time share one, since either may write first. */
interface Shared {
  readonly checkpoint: OpenCheckpoint;
  patches: number;
}

export class LaterPatches {
  readonly #store: ThreadStore;
  #open: Shared | undefined;
  #finished = Promise.resolve();

  constructor(store: ThreadStore) {
    this.#store = store;
  }

  /** Resolves when the patches that have ended are on record. */
  get settled(): Promise<void> {
    return this.#finished;
  }

  /** Gives what must be called when the patch has ended; or nothing, if it cannot be covered. */
  async cover(paths: readonly string[]): Promise<(() => void) | undefined> {
    this.#open ??= this.#begin();
    const open = this.#open;
    if (!open) return undefined;
    open.patches++;
    await open.checkpoint.cover(paths);
    return () => {
      if (--open.patches === 0) this.#finish(open);
    };
  }

  #begin(): Shared | undefined {
    const { context, limits, memory } = this.#store;
    const turnId = context.turnIds().at(-1);
    const number = (memory.later?.[turnId ?? ""] ?? 0) + 1;
    if (turnId === undefined || number > MAX_LATER_CHECKPOINTS) return undefined;
    this.#store.remember({ later: { ...memory.later, [turnId]: number } });

    const subject = { id: laterId(turnId, number), name: "A sub-agent's patch", report: context.report };
    const checkpoint = new OpenCheckpoint(this.#store, subject);
    const earlier = this.#finished;
    void checkpoint.enqueue(async (port, target) => {
      await earlier;
      await port.begin({ ...target, cwd: context.sites[0].config.cwd, roots: [], skipped: [], limits });
    });
    return { checkpoint, patches: 0 };
  }

  #finish({ checkpoint }: Shared): void {
    this.#open = undefined;
    this.#finished = checkpoint.finish((port, target) => port.finish({ ...target, skipsDiff: true }));
  }
}
