// Undo and redo. An undo records both sides of each path before it writes any, so it can be finished or taken back.
import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describeError, TiroError } from "../../base/errors.ts";
import { uuidV7 } from "../../base/ids.ts";
import { makePrivateFolder, writePrivateFile } from "../../base/private-files.ts";
import type { Restoration } from "../../protocol/checkpoints.ts";
import { applySteps, removeStaging } from "./apply.ts";
import { noteGrowth } from "./cap.ts";
import { shownPath } from "./compare.ts";
import { isSame, LARGEST_FILE_BYTES, readBytes, stateAt } from "./disk.ts";
import { closing, PackReader, PackWriter } from "./packs.ts";
import { combined, type Plan, planRestore, reversed, type Step } from "./plan.ts";
import type { RestoreRequest, Undo } from "./port.ts";
import { type Change, type ChangeSet, ChangeSetSchema, isHalfway } from "./records.ts";
import { readRecord, type Store } from "./store.ts";

const MAX_LISTED_PATHS = 50;

type Direction = "undo" | "redo";

export async function undo(store: Store, request: RestoreRequest): Promise<Restoration> {
  const unfinished = store.undosOf(request.turnIds).findLast(isHalfway);
  if (unfinished) return finishUndo(store, unfinished, request);

  const turns = request.turnIds.flatMap((id) => {
    const record = readRecord(store.pathOf(id, "changes"), ChangeSetSchema);
    return record && store.undoOf(id)?.phase !== "undone" ? [{ id, ...record }] : [];
  });
  const cwd = turns.at(-1)?.cwd ?? "";
  const plan = planRestore(combined(turns.flatMap(({ changes }) => changes)).map(reversed), cwd, false);
  const turnIds = turns.map(({ id }) => id);
  const preview = previewOf(
    plan,
    turnIds,
    cwd,
    turns.flatMap(({ notes }) => notes),
  );
  if (turns.length === 0) return { ...preview, isDone: !request.dryRun };
  if (!mayGoOn(plan, request)) return preview;

  const paths = preview.files.map(({ path }) => path);
  const record: Undo = {
    id: uuidV7(),
    turnIds,
    phase: "undoing",
    paths: paths.slice(0, MAX_LISTED_PATHS),
    pathCount: paths.length,
  };
  const changes = await keepBothSides(store, record.id, plan.steps);
  const changeSet: ChangeSet = { cwd, changes, notes: [...preview.notes], hasLosses: false };
  writePrivateFile(store.pathOf(record.id, "changes"), JSON.stringify(changeSet));
  // These take effect together, when the undo's phase is first written.
  for (const turnId of turnIds) writePrivateFile(store.pathOf(turnId, "undo"), JSON.stringify(record.id));
  return carryOut(store, record, "undo", plan, preview);
}

async function finishUndo(store: Store, record: Undo, request: RestoreRequest): Promise<Restoration> {
  const result = await replay(store, record, "undo", request);
  const isAll = request.turnIds.every((id) => record.turnIds.includes(id));
  const rest = "This only finishes the undo that was cut short. Run it again for the other turns.";
  return isAll ? result : { ...result, notes: [...result.notes, rest] };
}

export async function redo(store: Store, request: RestoreRequest): Promise<Restoration> {
  const undos = store.undosOf(request.turnIds);
  const latest = undos.findLast(isHalfway) ?? undos.findLast(({ phase }) => phase === "undone");
  if (!latest) throw new TiroError("There is no undo to take back in this thread.");
  return replay(store, latest, "redo", request);
}

function mayGoOn({ conflicts }: Plan, { force, dryRun }: RestoreRequest): boolean {
  return !dryRun && (force || conflicts.length === 0);
}

async function replay(
  store: Store,
  record: Undo,
  direction: Direction,
  request: RestoreRequest,
): Promise<Restoration> {
  const stored = readRecord(store.pathOf(record.id, "changes"), ChangeSetSchema);
  if (!stored)
    throw new TiroError("The record of that undo was dropped to keep the store under its size cap.");
  const { cwd, changes } = stored;
  if (isHalfway(record) && !request.dryRun) removeStaging(changes.map(({ path }) => path));
  const plan = planRestore(direction === "undo" ? changes : changes.map(reversed), cwd, isHalfway(record));
  const preview = previewOf(plan, record.turnIds, cwd, direction === "undo" ? stored.notes : []);
  if (!mayGoOn(plan, request)) return preview;

  await closing(new PackReader(store.records), (packs) => {
    // Damage must show before the first write.
    for (const { target } of plan.steps) if (target?.type === "file") packs.read(target.content);
  });
  return carryOut(store, record, direction, plan, preview);
}

function previewOf(
  plan: Plan,
  turnIds: readonly string[],
  cwd: string,
  notes: readonly string[],
): Restoration {
  const parents = new Set(plan.steps.map(({ path }) => dirname(path)));
  // A folder that comes or goes with its files needs no line of its own.
  const listed = plan.steps.filter(({ path, current, target }) => !parents.has(path) || (current && target));
  return {
    isDone: false,
    turnIds,
    files: listed.map(({ path, target }) => ({
      path: shownPath(path, cwd),
      action: target ? "restore" : "remove",
    })),
    conflicts: plan.conflicts.map((path) => shownPath(path, cwd)),
    savedIn: null,
    notes: [...new Set([...notes, ...plan.notes])],
  };
}

/** The undo gets its own copies, so that it outlives the turns' records. */
function keepBothSides(store: Store, id: string, steps: readonly Step[]): Promise<Change[]> {
  return closing(new PackReader(store.records), (packs) =>
    closing(new PackWriter(store.newPack(id)), (contents) => {
      const changes = steps.map(({ path, current, target, movesAside }): Change => {
        const before = movesAside ? null : stateAt(path, contents);
        if (before === undefined || !isSame(before, current))
          throw new TiroError(`${path} is being changed right now, so nothing was written. Try again.`);
        const after =
          target?.type === "file" ? { ...target, content: contents.add(packs.read(target.content)) } : target;
        return { path, before, after };
      });
      contents.flush();
      noteGrowth(store, contents.size);
      return changes;
    }),
  );
}

async function carryOut(
  store: Store,
  record: Undo,
  direction: Direction,
  plan: Plan,
  preview: Restoration,
): Promise<Restoration> {
  const setPhase = (phase: Undo["phase"]): void =>
    writePrivateFile(store.pathOf(record.id, "phase"), JSON.stringify({ ...record, phase }));
  const savedIn = saveConflicts(store, plan);
  setPhase(`${direction}ing`);
  const movedAside = await closing(new PackReader(store.records), (packs) =>
    applySteps(plan.steps, packs),
  ).catch((error) => {
    const ways = `Run \`tiro ${direction}\` again to finish, or \`tiro ${direction === "undo" ? "redo" : "undo"}\` to go back.`;
    throw new TiroError(
      `${describeError(error)} The ${direction} stopped halfway, and nothing is lost. ${ways}`,
    );
  });
  setPhase(`${direction}ne`);
  const notes = [...preview.notes, ...movedAside.map((path) => `What was in the way is now ${path}.`)];
  return { ...preview, isDone: true, savedIn, notes };
}

/** As plain files, outside the reach of the size cap. */
function saveConflicts(store: Store, { steps, conflicts }: Plan): string | null {
  const folder = join(store.home, "checkpoints", "saved", uuidV7());
  const inConflict = new Set(conflicts);
  const overwritten = steps.filter(
    ({ path, current }) => inConflict.has(path) && current && current.type !== "folder",
  );
  for (const { path, current } of overwritten) {
    const copy = join(folder, path.replace(/^(\w):/, "$1"));
    makePrivateFolder(dirname(copy));
    if (current?.type === "link") symlinkSync(current.target, copy);
    else writePrivateFile(copy, mustRead(path));
  }
  return overwritten.length > 0 ? folder : null;
}

function mustRead(path: string): Buffer {
  const bytes = readBytes(path, LARGEST_FILE_BYTES);
  if (!bytes) throw new TiroError(`Your version of ${path} could not be saved, so nothing was written.`);
  return bytes;
}
