import * as v from "valibot";

export const STATE_KEY = "checkpoints";

const MemorySchema = v.object({
  /** The turns whose snapshot failed. The store may be unwritable, so the thread keeps this itself. */
  failed: v.array(v.string()),
  /** For each turn that was undone, the phase that the model last heard of. */
  told: v.record(v.string(), v.string()),
});

/** What a thread keeps about its checkpoints. */
export type Memory = v.InferOutput<typeof MemorySchema>;

export function memoryFrom(state: unknown): Memory {
  return v.is(MemorySchema, state) ? state : { failed: [], told: {} };
}
