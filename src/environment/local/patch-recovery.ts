// Rolls back a patch that a kill cut short, which agrees with what its model is told: that the call was aborted.
// The workspace may hold anything by now, so every folder is pinned and every file checked against the record.
// Each step can be done again, in case this is killed too.
import { lstatSync, renameSync, rmdirSync, unlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { describeError, errorCode, isMissing } from "../../base/errors.ts";
import { writePrivateFile } from "../../base/private-files.ts";
import type { Ruling } from "../../protocol/decisions.ts";
import { statsAt } from "../checkpoints/disk.ts";
import { type StagingPaths, stagingPaths } from "./commit-edits.ts";
import { ABSENT, inspect } from "./fingerprint.ts";
import { isOwnerGone, ownerName, type PatchRecord, readPatchRecord } from "./patch-record.ts";
import { isWarrant, readWarrant } from "./patch-warrant.ts";
import { PinnedFolder } from "./pinned-folder.ts";
import { settleUnderWarrant } from "./program-recovery.ts";

const MAX_NAMED_PATHS = 10;

type Sides = NonNullable<PatchRecord["staged"]>[number];

/** A file that could not be put back as it was. */
interface Spared {
  readonly path: string;
  readonly isOldContentSaved: boolean;
}

/** None if the patch is still under way, is another start's to settle, or had not begun. */
export function recoverPatch(recordPath: string, tiroHome: string): Ruling[] {
  if (!isOwnerGone(basename(recordPath))) return [];
  // Of several starts, only the one whose rename succeeds goes on.
  const taken = join(dirname(recordPath), `${ownerName()}.${basename(recordPath).split(".").at(-1)}`);
  let path = recordPath;
  try {
    renameSync(recordPath, taken);
    path = taken;
    const rulings = settleFile(taken, tiroHome);
    unlinkSync(taken);
    return rulings;
  } catch (error) {
    if (path === recordPath && isMissing(error)) return [];
    const reason = `A patch was cut short, and could not be rolled back: ${describeError(error)}. The next start tries again, unless you remove ${path}.`;
    return [{ kind: "cutPatch", by: "code", outcome: "failed", subject: path, reason }];
  }
}

function settleFile(path: string, tiroHome: string): Ruling[] {
  const settleRecord = (record: PatchRecord): Ruling =>
    settle(record, join(tiroHome, "checkpoints", "saved", record.id));
  if (isWarrant(basename(path))) {
    const warrant = readWarrant(path);
    return warrant ? settleUnderWarrant(warrant, settleRecord) : [];
  }
  const record = readPatchRecord(path);
  return record ? [settleRecord(record)] : [];
}

function settle(record: PatchRecord, savedIn: string): Ruling {
  const { id, paths, newFolders, staged, applied } = record;
  const spared: Spared[] = [];
  for (const [index, path] of paths.entries()) {
    const sides = applied ? undefined : staged?.[index];
    const wasReached = inFolderOf(path, (pinned) => {
      const staging = stagingPaths(pinned, id, index);
      if (sides && !putBack(staging, sides))
        spared.push({ path, isOldContentSaved: saveOldContent(staging, sides, copyOf(path, savedIn)) });
      removeIfFile(staging.incoming);
      removeIfFile(staging.backup);
    });
    if (!wasReached && sides && !newFolders.includes(dirname(path)))
      spared.push({ path, isOldContentSaved: false });
  }
  for (const folder of newFolders) inFolderOf(folder, removeIfEmpty);
  return rulingOn(record, spared, savedIn);
}

/** Returns false, and does nothing, if the folder is gone or the way to it now leads through a link. */
function inFolderOf(path: string, work: (pinned: string) => void): boolean {
  let folder: PinnedFolder | undefined;
  try {
    if (!statsAt(dirname(path))?.isDirectory()) return false;
    folder = new PinnedFolder(dirname(path));
    work(folder.child(basename(path)));
    return true;
  } catch (error) {
    throw new Error(`${path}: ${describeError(error)}`);
  } finally {
    folder?.close();
  }
}

/** Returns whether the file is now as it was before the patch. */
function putBack({ target, incoming, backup }: StagingPaths, { before, after }: Sides): boolean {
  const now = inspect(target).fingerprint;
  if (now === before) return true;
  const isAsPatched = now === after && !isThere(incoming);
  if (!isAsPatched) return false;
  if (before === ABSENT) unlinkSync(target);
  else if (inspect(backup).fingerprint === before) renameSync(backup, target);
  else return false;
  return true;
}

function saveOldContent({ backup }: StagingPaths, { before }: Sides, copy: string): boolean {
  const { fingerprint, bytes } = inspect(backup);
  if (bytes && fingerprint === before) writePrivateFile(copy, bytes);
  return isThere(copy);
}

function copyOf(path: string, savedIn: string): string {
  return join(savedIn, path.replace(/^(\w):/, "$1"));
}

function isThere(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

function removeIfFile(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false) unlinkSync(path);
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch (error) {
    if (!isMissing(error) && errorCode(error) !== "ENOTEMPTY") throw error;
  }
}

function rulingOn({ paths, applied }: PatchRecord, spared: readonly Spared[], savedIn: string): Ruling {
  const subject = listed(paths);
  const verdict = { kind: "cutPatch", by: "code", subject } as const;
  const opening = `Tiro was stopped in the middle of a patch to ${subject}.`;
  if (applied || paths.length === 1) {
    const state = applied ? "It had been applied" : "The file is whole, with or without the change";
    return { ...verdict, outcome: "cleared", reason: `${opening} ${state}, and no temporary file is left.` };
  }
  if (spared.length === 0)
    return { ...verdict, outcome: "reverted", reason: `${opening} It is rolled back.` };

  const exceptions = `It is rolled back, except where something has changed since: ${listed(spared.map(({ path }) => path))}.`;
  const copies = spared.some((file) => file.isOldContentSaved)
    ? ` What was there before the patch is saved in ${savedIn}.`
    : "";
  return { ...verdict, outcome: "conflicted", reason: `${opening} ${exceptions}${copies}` };
}

function listed(paths: readonly string[]): string {
  const rest = paths.length - MAX_NAMED_PATHS;
  return paths.slice(0, MAX_NAMED_PATHS).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}
