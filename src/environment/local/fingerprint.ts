// Tells whether a name still holds what it held. Times and sizes would not do, since a command can forge them.
import { createHash } from "node:crypto";
import { closeSync, constants, fstatSync, lstatSync, openSync, readFileSync, readlinkSync } from "node:fs";
import { LARGEST_FILE_BYTES, modeOf } from "../checkpoints/disk.ts";

export const ABSENT = "absent";
/** Anything that no patch writes or replaces, such as a folder or a FIFO. */
const OTHER = "other";

export interface Inspected {
  readonly fingerprint: string;
  /** Only for a regular file. */
  readonly bytes?: Buffer;
}

/** `path` is pinned, and is not followed if it is a link. */
export function inspect(path: string): Inspected {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return { fingerprint: ABSENT };
  if (stats.isSymbolicLink()) return { fingerprint: `link ${readlinkSync(path)}` };
  return stats.isFile() ? inspectFile(path) : { fingerprint: OTHER };
}

function inspectFile(path: string): Inspected {
  const fd = openSync(path, constants.O_NOFOLLOW | constants.O_NONBLOCK | constants.O_NOCTTY);
  try {
    const stats = fstatSync(fd);
    // A patch can make the largest file that it reads larger still.
    if (!stats.isFile() || stats.size > 2 * LARGEST_FILE_BYTES) return { fingerprint: OTHER };
    const bytes = readFileSync(fd);
    const hash = createHash("sha256").update(bytes).digest("hex");
    return { fingerprint: `file ${modeOf(stats).toString(8)} ${hash}`, bytes };
  } finally {
    closeSync(fd);
  }
}
