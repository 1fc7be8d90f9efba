// Looks at the workspace without following any link, since a command may have planted one.
import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readlinkSync,
  readSync,
  type Stats,
} from "node:fs";
import { dirname } from "node:path";
import { errorCode, isMissing } from "../../base/errors.ts";
import { realPath } from "../../base/paths.ts";
import { whereOpened } from "../local/pinned-folder.ts";
import { hashIn, type PackWriter } from "./packs.ts";
import type { State } from "./records.ts";

/** No file beyond this is ever held in memory, whoever names it. */
export const LARGEST_FILE_BYTES = 64 * 1024 * 1024;

const READ_FLAGS = constants.O_NOFOLLOW | constants.O_NONBLOCK | constants.O_NOCTTY;

export function isGitPath(path: string): boolean {
  return /(^|[\\/])\.git([\\/]|$)/i.test(path);
}

/** Whether relative paths start at `folder`. The process's own may have been moved or removed. */
export function isWorkingFolder(folder: string): boolean {
  try {
    const [own, given] = [lstatSync(".", { bigint: true }), lstatSync(folder, { bigint: true })];
    return own.ino > 0 && own.ino === given.ino && own.dev === given.dev;
  } catch {
    return false;
  }
}

export function modeOf(stats: Stats): number {
  return stats.mode & 0o7777;
}

/** Undefined unless `path` is the real path of a regular file that is small enough. */
export function readBytes(path: string, maxBytes: number): Buffer | undefined {
  const fd = openSync(path, READ_FLAGS);
  try {
    const stats = fstatSync(fd);
    if (!stats.isFile() || stats.size > maxBytes || whereOpened(fd, path) !== path) return undefined;
    const bytes = Buffer.allocUnsafe(stats.size);
    let length = 0;
    for (let count = -1; count !== 0 && length < bytes.length; length += count)
      count = readSync(fd, bytes, length, bytes.length - length, length);
    return bytes.subarray(0, length);
  } finally {
    closeSync(fd);
  }
}

/** Undefined if nothing is there, or if the way there leads through a link. */
export function statsAt(path: string): Stats | undefined {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return stats && realPath(dirname(path)) === dirname(path) ? stats : undefined;
  } catch (error) {
    if (isMissing(error) || errorCode(error) === "ELOOP") return undefined;
    throw error;
  }
}

/** Undefined for what cannot be kept: a device, a huge file, or one that may not be read. */
export function stateAt(path: string, contents: Pick<PackWriter, "add">): State | undefined {
  let bytes: Buffer | undefined;
  let stats: Stats | undefined;
  try {
    stats = statsAt(path);
    if (!stats) return null;
    if (stats.isDirectory()) return { type: "folder", mode: modeOf(stats) };
    if (stats.isSymbolicLink()) return { type: "link", target: readlinkSync(path) };
    bytes = stats.isFile() ? readBytes(path, LARGEST_FILE_BYTES) : undefined;
  } catch (error) {
    if (errorCode(error) === "EACCES") return undefined;
    throw error;
  }
  return bytes && { type: "file", mode: modeOf(stats), content: contents.add(bytes) };
}

export function isSame(a: State, b: State): boolean {
  if (a?.type === "file" && b?.type === "file")
    return a.mode === b.mode && hashIn(a.content) === hashIn(b.content);
  if (a?.type === "folder" && b?.type === "folder") return a.mode === b.mode;
  if (a?.type === "link" && b?.type === "link") return a.target === b.target;
  return a === b;
}
