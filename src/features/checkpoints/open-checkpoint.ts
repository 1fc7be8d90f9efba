import { describeError } from "../../base/errors.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import type { Checkpoints, OneTurn } from "../../environment/checkpoints/port.ts";
import type { ThreadStore } from "./thread-store.ts";

interface Subject {
  readonly id: string;
  /** What the user is told cannot be undone, if it fails. */
  readonly name: string;
  readonly report: FeatureContext["report"];
}

/** A checkpoint that is being taken. Its work is done in order, and a failure costs only its undo. */
export class OpenCheckpoint {
  readonly #store: ThreadStore;
  readonly #subject: Subject;
  /** The paths that patches have named. */
  readonly #covered = new Set<string>();
  #queue = Promise.resolve();
  #isGivenUp = false;

  constructor(store: ThreadStore, subject: Subject) {
    this.#store = store;
    this.#subject = subject;
  }

  /** Resolves when the work so far is done. It never rejects. */
  get settled(): Promise<void> {
    return this.#queue;
  }

  enqueue(work: (port: Checkpoints, target: OneTurn) => Promise<unknown>): Promise<void> {
    this.#queue = this.#queue.then(async () => {
      try {
        if (this.#isGivenUp) return;
        await work(await this.#store.port(), { ...this.#store.scope, turnId: this.#subject.id });
      } catch (error) {
        if (!this.#isGivenUp) this.#fail(error);
      }
    });
    return this.#queue;
  }

  cover(named: readonly string[]): Promise<void> {
    const paths = named.filter((path) => !this.#covered.has(path));
    if (paths.length === 0) return this.#queue;
    for (const path of paths) this.#covered.add(path);
    return this.enqueue((port, target) => port.cover({ ...target, paths }));
  }

  async finish(work: Parameters<OpenCheckpoint["enqueue"]>[0]): Promise<void> {
    await this.enqueue(work);
    // Whatever is left of it must not be taken for a turn that still runs.
    if (this.#isGivenUp) await this.giveUp();
  }

  /** Also stops a snapshot that is under way. */
  async giveUp(): Promise<void> {
    this.#isGivenUp = true;
    const turns = { scratch: this.#store.scratch, turnIds: [this.#subject.id] };
    await this.#store
      .port()
      .then((port) => port.drop(turns))
      .catch(() => undefined);
  }

  #fail(error: unknown): void {
    const { id, name, report } = this.#subject;
    this.#isGivenUp = true;
    const reason = describeError(error).replace(/\.$/, "");
    report.warn(`${name} cannot be undone, because its checkpoint failed: ${reason}.`);
    report.decide({ kind: "checkpoint", by: "code", outcome: "failed", subject: id, reason });
    this.#store.remember({ failed: [...this.#store.memory.failed, id] });
  }
}
