// Removes old command output in the background of an open thread, and stops the moment that the thread closes.
import { readdir, rm, rmdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { removeLeftovers } from "./leftovers.ts";

const DAY_MS = 86_400_000;
/** A file this fresh may still be written, or about to be read. */
const IN_USE_MS = 60_000;

export interface OutputLimits {
  readonly maxAgeDays: number;
  readonly maxMib: number;
}

interface Saved {
  readonly path: string;
  readonly size: number;
  readonly age: number;
}

export async function expire(home: string, limits: OutputLimits, signal: AbortSignal): Promise<void> {
  const folders = await entriesOf(join(home, "output"), signal);
  const files: Saved[] = [];
  for (const folder of folders) files.push(...(await entriesOf(folder.path, signal)));

  let total = 0;
  for (const { path, size, age } of files.sort((a, b) => a.age - b.age)) {
    total += size;
    const isOver = age > limits.maxAgeDays * DAY_MS || total > limits.maxMib * 2 ** 20;
    if (isOver && age > IN_USE_MS && !signal.aborted) await rm(path, { force: true }).catch(() => {});
  }
  // This fails for a folder that still holds something.
  for (const { path, age } of folders) if (age > DAY_MS && !signal.aborted) await rmdir(path).catch(() => {});
  await removeLeftovers(home, signal);
}

/** Others remove files too, so whatever cannot be read is passed over. */
async function entriesOf(folder: string, signal: AbortSignal): Promise<Saved[]> {
  const entries = signal.aborted ? [] : await readdir(folder, { withFileTypes: true }).catch(() => []);
  const found: Saved[] = [];
  for (const entry of entries) {
    if (signal.aborted || entry.isSymbolicLink()) continue;
    const path = join(folder, entry.name);
    const stats = await stat(path).catch(() => undefined);
    if (stats) found.push({ path, size: stats.size, age: Date.now() - stats.mtimeMs });
  }
  return found;
}
