// The stored format. Its version is in the name of the store's folder.
import * as v from "valibot";

const ModeSchema = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(0o7777));

/** What is at a path; null for nothing. */
const StateSchema = v.nullable(
  v.variant("type", [
    v.object({ type: v.literal("file"), mode: ModeSchema, content: v.string() }),
    v.object({ type: v.literal("folder"), mode: ModeSchema }),
    v.object({ type: v.literal("link"), target: v.string() }),
  ]),
);

const ChangeSchema = v.object({
  path: v.string(),
  before: StateSchema,
  after: StateSchema,
  /** Somebody else may have had a hand in it. */
  isDoubtful: v.optional(v.boolean()),
});

export const ChangeSetSchema = v.object({
  cwd: v.string(),
  changes: v.array(ChangeSchema),
  notes: v.array(v.string()),
  /** Whether something that is not covered may have been changed or removed. */
  hasLosses: v.boolean(),
});

const SnapshotSchema = v.object({
  root: v.string(),
  mirror: v.string(),
  mode: ModeSchema,
  listing: v.string(),
});

export const HeadSchema = v.object({ listing: v.string(), storedBytes: v.number(), packCount: v.number() });

export const OpenTurnSchema = v.object({
  pid: v.number(),
  startedAt: v.number(),
  cwd: v.string(),
  limits: v.object({ maxFileBytes: v.number(), maxFiles: v.number(), maxStoreBytes: v.number() }),
  snapshots: v.array(SnapshotSchema),
  skipped: v.array(v.object({ root: v.string(), reason: v.string() })),
  /** What patches were about to write. One with no `state` could not be read. */
  named: v.array(v.object({ path: v.string(), state: v.optional(StateSchema), ctime: v.number() })),
});

export const UndoSchema = v.object({
  id: v.string(),
  turnIds: v.array(v.string()),
  phase: v.picklist(["undoing", "undone", "redoing", "redone"]),
  paths: v.array(v.string()),
  pathCount: v.number(),
});

export function isHalfway({ phase }: Pick<v.InferOutput<typeof UndoSchema>, "phase">): boolean {
  return phase === "undoing" || phase === "redoing";
}

export type State = v.InferOutput<typeof StateSchema>;
export type Change = v.InferOutput<typeof ChangeSchema>;
export type ChangeSet = v.InferOutput<typeof ChangeSetSchema>;
export type Snapshot = v.InferOutput<typeof SnapshotSchema>;
export type Head = v.InferOutput<typeof HeadSchema>;
export type OpenTurn = v.InferOutput<typeof OpenTurnSchema>;
