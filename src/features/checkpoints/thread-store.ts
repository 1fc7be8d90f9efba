import { uuidV7 } from "../../base/ids.ts";
import type { FeatureContext } from "../../engine/feature.ts";
import type { Checkpoints, Limits, Scope } from "../../environment/checkpoints/port.ts";
import { checkpointIdsOf, type Memory, memoryFrom, STATE_KEY } from "./memory.ts";

/** An open thread's way to the store, and what the thread itself keeps. */
export class ThreadStore {
  readonly context: FeatureContext;
  readonly limits: Limits;
  readonly scratch: string | undefined;

  constructor(context: FeatureContext, limits: Limits) {
    this.context = context;
    this.limits = limits;
    this.scratch = context.request.ephemeral ? uuidV7() : undefined;
  }

  get scope(): Scope {
    return { scratch: this.scratch, confinement: this.context.confinement };
  }

  get memory(): Memory {
    return memoryFrom(this.context.readState(STATE_KEY));
  }

  remember(change: Partial<Memory>): void {
    this.context.saveState(STATE_KEY, { ...this.memory, ...change });
  }

  port(): Promise<Checkpoints> {
    return this.context.environment.checkpoints();
  }

  /** Of all the thread's checkpoints, oldest first, but for those of one turn. */
  ids(exceptTurnId?: string): string[] {
    const turnIds = this.context.turnIds().filter((id) => id !== exceptTurnId);
    const { later } = this.memory;
    return later ? turnIds.flatMap((id) => checkpointIdsOf(id, later)) : turnIds;
  }

  async close(): Promise<void> {
    if (this.scratch !== undefined) await (await this.port()).drop({ scratch: this.scratch, turnIds: [] });
  }
}
