import * as v from "valibot";

export const STATE_KEY = "checkpoints";
/** A count comes from a rollout, which may hold anything. */
export const MAX_LATER_CHECKPOINTS = 10_000;

const Count = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(MAX_LATER_CHECKPOINTS));

const MemorySchema = v.object({
  /** The checkpoints whose snapshot failed. The store may be unwritable, so the thread keeps this itself. */
  failed: v.array(v.string()),
  /** For each checkpoint that was undone, the phase that the model last heard of. */
  told: v.record(v.string(), v.string()),
  /** For each turn, how many checkpoints sub-agents' patches took between its end and the next turn. */
  later: v.optional(v.record(v.string(), Count)),
});

/** What a thread keeps about its checkpoints. */
export type Memory = v.InferOutput<typeof MemorySchema>;

export function memoryFrom(state: unknown): Memory {
  return v.is(MemorySchema, state) ? state : { failed: [], told: {} };
}

/** The store removes these with their turn, by this form. */
export function laterId(turnId: string, number: number): string {
  return `${turnId}-after-${number}`;
}

/** The turn's own checkpoint, and the later ones that count as part of it. */
export function checkpointIdsOf(turnId: string, later: Memory["later"]): string[] {
  const length = later?.[turnId] ?? 0;
  return [turnId, ...Array.from({ length }, (_, index) => laterId(turnId, index + 1))];
}
