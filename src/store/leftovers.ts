// Removes what killed processes left in Tiro's home: files that they were writing, and pipes not yet unlinked.
import { lstat, readdir, rm } from "node:fs/promises";
import { join } from "node:path";

/** A file this fresh may still be written. */
const IN_USE_MS = 60_000;
const LEFTOVER = /^fifo-[0-9a-f]+$|\.([0-9a-f]{8}|jsonl)\.tmp$/;

/** Each with the number of levels below it that are searched too. */
const PLACES = { "": 0, blobs: 0, labels: 0, placeholder: 0, "checkpoints/v1/records": 0, sessions: 3 };

export async function removeLeftovers(home: string, signal: AbortSignal): Promise<void> {
  for (const [place, depth] of Object.entries(PLACES)) await sweep(join(home, place), depth, signal);
}

/** Others remove files too, so whatever cannot be read is passed over. */
async function sweep(folder: string, depth: number, signal: AbortSignal): Promise<void> {
  const entries = signal.aborted ? [] : await readdir(folder, { withFileTypes: true }).catch(() => []);
  for (const entry of entries) {
    if (signal.aborted) return;
    if (entry.isDirectory() && depth > 0) await sweep(join(folder, entry.name), depth - 1, signal);
    else if (LEFTOVER.test(entry.name)) await removeIfIdle(join(folder, entry.name)).catch(() => {});
  }
}

async function removeIfIdle(path: string): Promise<void> {
  if (Date.now() - (await lstat(path)).mtimeMs > IN_USE_MS) await rm(path);
}
