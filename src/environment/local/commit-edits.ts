// All-or-nothing file edits. New content is staged beside its target, then renamed into place.
import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fstatSync,
  linkSync,
  lstatSync,
  openSync,
  readFileSync,
  renameSync,
  rmdirSync,
  symlinkSync,
  unlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { describeError, TiroError } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import { writeAll } from "../../base/private-files.ts";
import { accessTo, type Confinement } from "../../sandbox/confinement.ts";
import type { FileEdit } from "../environment.ts";
import { PinnedFolders } from "./pinned-folder.ts";

export interface StagingPaths {
  readonly target: string;
  readonly incoming: string;
  /** Keeps the old file until every edit is in place. */
  readonly backup: string;
}

/** One edit on its way. Its paths are pinned. */
export interface Staged extends StagingPaths {
  readonly edit: FileEdit;
  readonly existed: boolean;
}

/** Notes how far the edits have got, so that the next start can clear up after a kill. */
export interface Progress {
  /** Nothing has been written yet. */
  begin(patchId: string, edits: readonly FileEdit[]): void;
  /** Nothing has been replaced yet. A lone edit skips this and `applied`, since one rename cannot be cut short. */
  staged(steps: readonly Staged[]): void;
  applied(): void;
  /** Nothing is left to clear up. */
  end(): void;
}

export function stagingPaths(target: string, patchId: string, index: number): StagingPaths {
  const stem = join(dirname(target), `.tiro-${patchId}-${index}`);
  return { target, incoming: `${stem}.new`, backup: `${stem}.old` };
}

export function commitEdits(
  edits: readonly FileEdit[],
  confinement: Confinement | undefined,
  progress?: Progress,
): void {
  const forbidden = confinement && edits.find(({ path }) => accessTo(confinement, path) !== "write");
  if (forbidden) throw failure(forbidden, "it is not writable", []);

  const patchId = randomHex(12);
  const commit = new Commit(patchId);
  const isLone = edits.length === 1;
  progress?.begin(patchId, edits);
  try {
    for (const edit of edits) commit.stage(edit);
    if (!isLone) progress?.staged(commit.staged);
    for (const step of commit.staged) commit.apply(step, { keepsOldFile: !isLone });
    if (!isLone) progress?.applied();
  } catch (error) {
    commit.rollBack();
    throw failure(commit.current, describeError(error), [...commit.unrestored]);
  } finally {
    commit.clearUp();
    if (commit.unrestored.size === 0) progress?.end();
  }
}

class Commit {
  readonly staged: Staged[] = [];
  readonly unrestored = new Set<Staged>();
  /** The edit that a failure is about. */
  current: FileEdit | undefined;
  readonly #patchId: string;
  readonly #folders = new PinnedFolders();
  readonly #applied: Staged[] = [];

  constructor(patchId: string) {
    this.#patchId = patchId;
  }

  stage(edit: FileEdit): void {
    this.current = edit;
    const paths = stagingPaths(this.#folders.pin(edit.path), this.#patchId, this.staged.length);
    const step = { ...paths, edit, existed: isThere(paths.target) };
    this.staged.push(step);
    writeIncoming(step);
  }

  apply(step: Staged, { keepsOldFile }: { readonly keepsOldFile: boolean }): void {
    this.current = step.edit;
    if (keepsOldFile) keepOldFile(step);
    if (step.edit.type === "remove") renameSync(step.target, step.backup);
    else renameSync(step.incoming, step.target);
    this.#applied.push(step);
  }

  rollBack(): void {
    for (const step of this.#applied.toReversed()) if (!attempt(() => undo(step))) this.unrestored.add(step);
  }

  clearUp(): void {
    for (const step of this.staged) if (!this.unrestored.has(step)) discardStagingFiles(step);
    // Only the folders that a failure left empty will go.
    for (const folder of this.#folders.created.toReversed()) attempt(() => rmdirSync(folder));
    this.#folders.close();
  }
}

function isThere(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

function writeIncoming({ edit, target, incoming, existed }: Staged): void {
  if (edit.type === "remove") return;
  const before = edit.type === "write" ? edit.before : undefined;
  if (before ? !holds(target, before) : existed) throw new Error("it changed after the patch was checked");

  if (edit.type === "link") {
    symlinkSync(edit.target, incoming);
    return;
  }
  // A rename would replace a file that its owner has made read-only.
  if (existed) accessSync(target, constants.W_OK);
  writeStandIn(incoming, target, edit.bytes, edit.mode);
}

/** Writes a new file that is to take the place of `target`. */
function writeStandIn(path: string, target: string, bytes: Buffer, mode: number | undefined): void {
  const fd = openSync(path, "wx", mode === undefined ? 0o666 : 0o600);
  try {
    writeAll(fd, bytes);
    const replaced = lstatSync(target, { throwIfNoEntry: false });
    if (replaced) attempt(() => fchownSync(fd, replaced.uid, replaced.gid));
    if (mode !== undefined) fchmodSync(fd, mode);
  } finally {
    closeSync(fd);
  }
}

function holds(path: string, expected: Buffer): boolean {
  const fd = openSync(path, constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(fd);
    return stats.isFile() && stats.size === expected.length && readFileSync(fd).equals(expected);
  } finally {
    closeSync(fd);
  }
}

/** A second link keeps the old file without the name ever being absent. Some file systems have no links. */
function keepOldFile({ edit, target, backup }: Staged): void {
  if (edit.type === "write" && edit.before && !attempt(() => linkSync(target, backup)))
    writeStandIn(backup, target, edit.before, edit.mode);
}

function undo({ target, backup, existed }: Staged): void {
  if (existed) renameSync(backup, target);
  else unlinkSync(target);
}

function discardStagingFiles({ incoming, backup }: Staged): void {
  for (const path of [incoming, backup]) attempt(() => isThere(path) && unlinkSync(path));
}

function failure(edit: FileEdit | undefined, cause: string, unrestored: readonly Staged[]): TiroError {
  const paths = unrestored.map((step) => step.edit.path).join(", ");
  const aftermath = paths
    ? `These could not be put back, and any old content is in a .tiro-*.old file beside them: ${paths}`
    : "No file was changed.";
  return new TiroError(`Failed to write ${edit?.path}: ${cause}. ${aftermath}`);
}

function attempt(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
