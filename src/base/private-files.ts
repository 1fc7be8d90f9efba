import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { dirname } from "node:path";
import { describeError, errorCode, TiroError } from "./errors.ts";
import { randomHex } from "./ids.ts";
import { ancestors, realPath } from "./paths.ts";

export const PRIVATE_FILE = 0o600;

/** Makes a folder, and those above it, that only the user can enter. */
export function makePrivateFolder(path: string): string {
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
  } catch (error) {
    if (errorCode(error) !== "ENOENT") throw error;
    // That is how Node reports a read-only or a full disk here. Making one folder at a time gives the real cause.
    const missing = ancestors(path).filter((folder) => !existsSync(folder));
    for (const folder of missing.reverse()) mkdirSync(folder, 0o700);
  }
  return path;
}

/** Writes a file that only the user can read. It appears whole or not at all, and a link to it stays a link. */
export function writePrivateFile(path: string, data: string | Uint8Array): void {
  const target = realPath(path);
  const staging = `${target}.${randomHex(8)}.tmp`;
  makePrivateFolder(dirname(target));
  const fd = openSync(staging, "wx", PRIVATE_FILE);
  try {
    writeFileSync(fd, data);
    fsyncSync(fd);
    renameSync(staging, target);
  } finally {
    closeSync(fd);
    rmSync(staging, { force: true });
  }
}

/** One write can take less than it was given, as on a disk that is filling up. */
export function writeAll(fd: number, bytes: Uint8Array): void {
  for (let written = 0; written < bytes.length; ) written += writeSync(fd, bytes, written);
}

/** The error for a failed write under Tiro's home. */
export function homeWriteError(path: string, cause: unknown): TiroError {
  const isFull = ["ENOSPC", "EDQUOT", "EFBIG"].includes(errorCode(cause) ?? "");
  const fix = isFull ? "Free some space" : "Make that folder writable";
  return new TiroError(
    `Cannot write ${path}: ${describeError(cause)}. ${fix}, or point TIRO_HOME at another folder.`,
  );
}
