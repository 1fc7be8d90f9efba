// What the user has sent, across runs: one JSON object a line, in a private file.
import { appendFileSync, closeSync, constants, fstatSync, openSync, readSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import * as v from "valibot";
import {
  homeWriteError,
  makePrivateFolder,
  PRIVATE_FILE,
  writePrivateFile,
} from "../../../base/private-files.ts";
import type { Homes } from "../../../config/config.ts";

const VERSION = 1;
const FILE = "prompt-history.jsonl";
const MAX_BYTES = 1_000_000;

/** Codex's lines have the same two fields. */
const Entry = v.object({ ts: v.number(), text: v.string() });

/** Oldest first, each text once, with Codex's own. */
export function readHistory(homes: Homes): string[] {
  const paths = [join(homes.codex, "history.jsonl"), join(homes.tiro, FILE)];
  const entries = paths.flatMap((path) => lastLines(path, MAX_BYTES)).flatMap(entryOf);
  const newestFirst = entries
    .sort((a, b) => a.ts - b.ts)
    .map(({ text }) => text)
    .reverse();
  return [...new Set(newestFirst)].reverse();
}

/** When the file outgrows `maxBytes`, its older half goes. */
export function appendHistory(homes: Homes, text: string, maxBytes = MAX_BYTES): void {
  const path = join(homes.tiro, FILE);
  const line = `${JSON.stringify({ version: VERSION, ts: Math.floor(Date.now() / 1000), text })}\n`;
  if (Buffer.byteLength(line) > maxBytes / 4) return;
  try {
    makePrivateFolder(dirname(path));
    appendFileSync(path, line, { mode: PRIVATE_FILE });
    if (statSync(path).size > maxBytes)
      writePrivateFile(path, lastLines(path, Math.floor(maxBytes / 2)).join("\n"));
  } catch (error) {
    throw homeWriteError(path, error);
  }
}

/** The whole lines in the last `size` bytes. A file that cannot be read has none. */
function lastLines(path: string, size: number): string[] {
  let fd: number | undefined;
  try {
    // A pipe in its place must not hang the first Up.
    fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const total = fstatSync(fd).size;
    const bytes = Buffer.alloc(Math.min(total, size));
    readSync(fd, bytes, 0, bytes.length, total - bytes.length);
    return bytes
      .toString()
      .split("\n")
      .slice(total > size ? 1 : 0);
  } catch {
    return [];
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

function entryOf(line: string): v.InferOutput<typeof Entry>[] {
  try {
    return [v.parse(Entry, JSON.parse(line))];
  } catch {
    return [];
  }
}
