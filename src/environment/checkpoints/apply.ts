// Carries out a plan. Every write goes through a pinned folder, so no link can lead it elsewhere.
import {
  chmodSync,
  closeSync,
  constants,
  fchmodSync,
  mkdirSync,
  openSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  symlinkSync,
  unlinkSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { describeError, errorCode, TiroError } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import { PRIVATE_FILE, writeAll } from "../../base/private-files.ts";
import { PinnedFolder } from "../local/pinned-folder.ts";
import { modeOf, statsAt } from "./disk.ts";
import type { PackReader } from "./packs.ts";
import type { Step } from "./plan.ts";

const OWNER_ACCESS = 0o700;
const STAGING_NAME = ".tiro-undo.tmp";

/** Returns the new names of what it moved aside. */
export function applySteps(steps: readonly Step[], packs: PackReader): string[] {
  const insideOut = steps.toReversed();
  const movedAside: string[] = [];
  for (const step of insideOut.filter(needsClearing))
    at(step.path, (pinned) => movedAside.push(...clear(step, pinned)));
  for (const step of steps)
    if (step.target) at(step.path, (pinned, staging) => put(step, pinned, staging, packs));
  // Last, since a folder's own mode may forbid writing in it.
  for (const { path, target } of insideOut)
    if (target?.type === "folder") at(path, (pinned) => setFolderMode(pinned, target.mode));
  return movedAside;
}

/** Removes the file that a restore was writing when it crashed. */
export function removeStaging(paths: readonly string[]): void {
  for (const folder of new Set(paths.map((path) => dirname(path)))) {
    const path = join(folder, STAGING_NAME);
    if (statsAt(path)) at(path, (pinned) => unlinkSync(pinned));
  }
}

/** A file or a link is replaced by one rename, and is never missing in between. */
function needsClearing({ current, target, movesAside }: Step): boolean {
  if (movesAside) return true;
  return current !== null && (target === null || (current.type === "folder") !== (target.type === "folder"));
}

function clear({ path, current, movesAside }: Step, pinned: string): string[] {
  if (movesAside) {
    const suffix = `.saved-${randomHex(6)}`;
    renameSync(pinned, pinned + suffix);
    return [path + suffix];
  }
  if (current?.type === "folder") rmdirSync(pinned);
  else unlinkSync(pinned);
  return [];
}

function put({ current, target }: Step, pinned: string, staging: string, packs: PackReader): void {
  if (target?.type === "folder") {
    if (current?.type !== "folder") mkdirSync(pinned, OWNER_ACCESS);
    return;
  }
  try {
    if (target?.type === "link") symlinkSync(target.target, staging);
    else if (target) writeNew(staging, packs.read(target.content), target.mode);
    renameSync(staging, pinned);
  } finally {
    rmSync(staging, { force: true });
  }
}

function writeNew(path: string, bytes: Buffer, mode: number): void {
  const fd = openSync(path, "wx", PRIVATE_FILE);
  try {
    writeAll(fd, bytes);
    fchmodSync(fd, mode);
  } finally {
    closeSync(fd);
  }
}

function setFolderMode(path: string, mode: number): void {
  if (process.platform === "win32") return;
  const fd = openSync(path, constants.O_DIRECTORY | constants.O_NOFOLLOW);
  try {
    fchmodSync(fd, mode);
  } finally {
    closeSync(fd);
  }
}

function at(path: string, work: (pinned: string, staging: string) => unknown): void {
  let folder: PinnedFolder | undefined;
  try {
    folder = new PinnedFolder(dirname(path));
    const [pinned, staging] = [folder.child(basename(path)), folder.child(STAGING_NAME)];
    evenIfReadOnly(dirname(pinned), () => work(pinned, staging));
  } catch (error) {
    throw new TiroError(`Cannot restore ${path}: ${describeError(error)}.`);
  } finally {
    folder?.close();
  }
}

function evenIfReadOnly(folder: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    const mode = modeOf(statSync(folder));
    if (errorCode(error) !== "EACCES" || (mode & OWNER_ACCESS) === OWNER_ACCESS) throw error;
    chmodSync(folder, mode | OWNER_ACCESS);
    try {
      work();
    } finally {
      chmodSync(folder, mode);
    }
  }
}
