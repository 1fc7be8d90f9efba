// The Checkpoints port, as methods of the server.
import * as v from "valibot";
import type { Checkpoints } from "../checkpoints/port.ts";
import type { Methods } from "./peer.ts";
import { ConfinementSchema, flag, list, path, text } from "./schemas.ts";

const count = v.number();
const texts = list(text);
const skippedRoots = v.array(v.object({ root: path, reason: text }));

const scope = { scratch: v.optional(text), confinement: v.optional(ConfinementSchema) };
const oneTurn = { ...scope, turnId: text };
const turns = { ...scope, turnIds: texts };

const diff = {
  params: v.object(oneTurn),
  result: v.object({
    files: list(v.object({ path: text, added: count, removed: count, text })),
    notes: texts,
  }),
};

const restore = {
  params: v.object({ ...turns, force: flag, dryRun: flag }),
  result: v.object({
    isDone: flag,
    turnIds: texts,
    files: list(v.object({ path: text, action: v.picklist(["restore", "remove"]) })),
    conflicts: texts,
    savedIn: v.nullable(text),
    notes: texts,
  }),
};

export const CHECKPOINT_METHODS = {
  "checkpoints/begin": {
    params: v.object({
      ...oneTurn,
      cwd: path,
      roots: list(path),
      skipped: list(skippedRoots.item),
      limits: v.object({ maxFileBytes: count, maxFiles: count, maxStoreBytes: count }),
    }),
    result: skippedRoots,
  },
  "checkpoints/cover": { params: v.object({ ...oneTurn, paths: list(path) }), result: v.null() },
  "checkpoints/finish": { ...diff, params: v.object({ ...oneTurn, skipsDiff: v.optional(flag) }) },
  "checkpoints/diff": diff,
  "checkpoints/list": {
    params: v.object(turns),
    result: v.array(
      v.object({
        turnId: text,
        status: v.picklist(["running", "kept", "undone", "halfway", "dropped"]),
        hasChanges: flag,
        paths: texts,
      }),
    ),
  },
  "checkpoints/undo": restore,
  "checkpoints/redo": restore,
  "checkpoints/undos": {
    params: v.object(turns),
    result: v.array(
      v.object({
        id: text,
        turnIds: texts,
        phase: v.picklist(["undoing", "undone", "redoing", "redone"]),
        paths: texts,
        pathCount: count,
      }),
    ),
  },
  "checkpoints/drop": { params: v.object(turns), result: v.null() },
} as const satisfies Record<`checkpoints/${keyof Checkpoints}`, Methods[string]>;
