import type { Event, Op } from "../../protocol/events.ts";
import type { ThreadHandle } from "../../protocol/thread-handle.ts";
import type { Outcome } from "./output.ts";

/** What one run of `exec` does: a task, a plan, a review or a goal. */
export interface Job {
  /** Starts its first turn. */
  readonly op: Op;
  prepare?(thread: ThreadHandle): Promise<unknown>;
  observe?(event: Event): void;
  /** Whether another turn follows by itself on the one that has just completed. */
  goesOn?(): boolean;
  conclude?(outcome: Outcome): Outcome;
  /** For a run that has completed. The default is 0. */
  exitCode?(): number;
}
