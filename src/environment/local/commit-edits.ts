// All-or-nothing file edits. New content is staged beside its target, then renamed into place.
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { describeError, TiroError } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import { writeAll } from "../../base/private-files.ts";
import { accessTo, type Confinement } from "../../sandbox/confinement.ts";
import type { FileEdit } from "../environment.ts";
import { PinnedFolders } from "./pinned-folder.ts";

/** One edit on its way. All three paths are pinned. */
interface Staged {
  readonly edit: FileEdit;
  readonly target: string;
  readonly incoming: string;
  /** Keeps the old file until every edit is in place. */
  readonly backup: string;
  readonly existed: boolean;
}

export function commitEdits(edits: readonly FileEdit[], confinement: Confinement | undefined): void {
  const folders = new PinnedFolders();
  const staged: Staged[] = [];
  const applied: Staged[] = [];
  const unrestored: Staged[] = [];
  let current: FileEdit | undefined;
  try {
    for (current of edits) {
      if (confinement && accessTo(confinement, current.path) !== "write")
        throw new Error("it is not writable");
      const step = nameStagingFiles(current, folders);
      staged.push(step);
      stage(step);
    }
    for (const step of staged) {
      current = step.edit;
      apply(step);
      applied.push(step);
    }
  } catch (error) {
    unrestored.push(...applied.reverse().filter((step) => !attempt(() => undo(step))));
    throw new TiroError(
      `Failed to write ${current?.path}: ${describeError(error)}. ${aftermath(unrestored)}`,
    );
  } finally {
    for (const step of staged.filter((step) => !unrestored.includes(step))) discardStagingFiles(step);
    // Only the folders that a failure left empty will go.
    for (const folder of folders.created.toReversed()) attempt(() => fs.rmdirSync(folder));
    folders.close();
  }
}

function nameStagingFiles(edit: FileEdit, folders: PinnedFolders): Staged {
  const target = folders.pin(edit.path);
  const stem = join(dirname(target), `.tiro-${randomHex(12)}`);
  const existed = fs.lstatSync(target, { throwIfNoEntry: false }) !== undefined;
  return { edit, target, incoming: `${stem}.new`, backup: `${stem}.old`, existed };
}

function stage({ edit, target, incoming, existed }: Staged): void {
  if (edit.type === "remove") return;
  const before = edit.type === "write" ? edit.before : undefined;
  if (before ? !holds(target, before) : existed) throw new Error("it changed after the patch was checked");

  if (edit.type === "link") {
    fs.symlinkSync(edit.target, incoming);
    return;
  }
  // A rename would replace a file that its owner has made read-only.
  if (existed) fs.accessSync(target, fs.constants.W_OK);
  const fd = fs.openSync(incoming, "wx", edit.mode === undefined ? 0o666 : 0o600);
  try {
    writeAll(fd, edit.bytes);
    const replaced = fs.lstatSync(target, { throwIfNoEntry: false });
    if (replaced) attempt(() => fs.fchownSync(fd, replaced.uid, replaced.gid));
    if (edit.mode !== undefined) fs.fchmodSync(fd, edit.mode);
  } finally {
    fs.closeSync(fd);
  }
}

function holds(path: string, expected: Buffer): boolean {
  const fd = fs.openSync(path, fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
  try {
    const stats = fs.fstatSync(fd);
    return stats.isFile() && stats.size === expected.length && fs.readFileSync(fd).equals(expected);
  } finally {
    fs.closeSync(fd);
  }
}

function apply({ edit, target, incoming, backup }: Staged): void {
  if (edit.type === "remove") {
    fs.renameSync(target, backup);
    return;
  }
  // A second link keeps the old file without the name ever being absent. Some file systems have no links.
  if (edit.type === "write" && edit.before && !attempt(() => fs.linkSync(target, backup))) {
    fs.writeFileSync(backup, edit.before, { flag: "wx", mode: edit.mode });
  }
  fs.renameSync(incoming, target);
}

function undo({ target, backup, existed }: Staged): void {
  if (existed) fs.renameSync(backup, target);
  else fs.unlinkSync(target);
}

function discardStagingFiles({ incoming, backup }: Staged): void {
  for (const path of [incoming, backup]) attempt(() => fs.unlinkSync(path));
}

function aftermath(unrestored: readonly Staged[]): string {
  if (unrestored.length === 0) return "No file was changed.";
  const paths = unrestored.map((step) => step.edit.path).join(", ");
  return `These could not be put back, and any old content is in a .tiro-*.old file beside them: ${paths}`;
}

function attempt(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
