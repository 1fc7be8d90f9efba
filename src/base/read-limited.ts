// Reads a file whole, but only up to a limit, so that a device, a pipe or a huge file cannot hang Tiro.
import { closeSync, constants, fstatSync, openSync, readFileSync, readSync, statSync } from "node:fs";

/** For what a person writes or a tool generates to set Tiro up: config, rules, manifests, schemas, keys. */
export const MAX_SETTINGS_MIB = 16;
/** For a file that Tiro edits or attaches, or has stored for itself. */
export const MAX_FILE_MIB = 64;
/** For a record that names every file of a turn or a patch. */
export const MAX_RECORD_MIB = 256;

const MIB = 2 ** 20;
const PIPE_CHUNK_BYTES = 64 * 1024;

/** Throws a bare reason, such as "it is not a regular file". The caller names the input and the next step. */
export function readLimited(path: string, maxMib: number): Buffer {
  // Checked before opening too, since merely opening a device can have an effect.
  const stats = statSync(path);
  // A link to /dev/null is a usual way to blank a file.
  if (stats.isCharacterDevice() && stats.rdev === statSync("/dev/null").rdev) return Buffer.alloc(0);
  if (!stats.isFile()) throw new Error("it is not a regular file");
  // If it has become a pipe since, opening it must not wait for a writer.
  return withOpenFile(path, constants.O_NONBLOCK, (fd) => readOpenFile(fd, maxMib));
}

/** For a path that the user gives, which may be a shell's `<(command)` or /dev/stdin. It waits for a writer. */
export function readLimitedOrPiped(path: string, maxMib: number): Buffer {
  const isPipe = statSync(path).isFIFO();
  return isPipe
    ? withOpenFile(path, constants.O_RDONLY, (fd) => readPipe(fd, maxMib))
    : readLimited(path, maxMib);
}

/** The same, for a file that the caller had to open itself. */
export function readOpenFile(fd: number, maxMib: number): Buffer {
  const stats = fstatSync(fd);
  if (!stats.isFile()) throw new Error("it is not a regular file");
  if (stats.size > maxMib * MIB) throw tooLarge(maxMib);
  return readFileSync(fd);
}

function withOpenFile(path: string, flags: number, read: (fd: number) => Buffer): Buffer {
  const fd = openSync(path, flags | constants.O_NOCTTY);
  try {
    return read(fd);
  } finally {
    closeSync(fd);
  }
}

function readPipe(fd: number, maxMib: number): Buffer {
  const buffer = Buffer.allocUnsafe(PIPE_CHUNK_BYTES);
  const chunks: Buffer[] = [];
  let size = 0;
  for (let count = readSync(fd, buffer); count > 0; count = readSync(fd, buffer)) {
    size += count;
    if (size > maxMib * MIB) throw tooLarge(maxMib);
    chunks.push(Buffer.from(buffer.subarray(0, count)));
  }
  return Buffer.concat(chunks);
}

function tooLarge(maxMib: number): Error {
  return new Error(`it is larger than ${maxMib} MiB`);
}
