// Makes a listing's entries. Each gives back the entry from before if nothing differs.
import { readdirSync, readlinkSync, type Stats } from "node:fs";
import { isMissing } from "../../base/errors.ts";
import { PROTECTED_NAMES } from "../../sandbox/confinement.ts";
import { isMarkedFolder } from "../../sandbox/placeholder.ts";
import { type Entry, type Gap, NO_STAMP, type Stamp } from "./listing.ts";

// A second write within one tick of the file system's clock leaves the same times.
const TICK_MS = 20;
const COARSE_TICK_MS = 2000;

export function attempt<Result>(
  read: (path: string) => Result | undefined,
  path: string,
): NonNullable<Result> | "missing" | "unreadable" {
  try {
    return read(path) ?? "unreadable";
  } catch (error) {
    return isMissing(error) ? "missing" : "unreadable";
  }
}

/** What was changed too shortly before the scan gets a stamp that never matches. */
export function stampOf({ ctimeMs, mtimeMs, size, ino }: Stats, scanStart: number): Stamp {
  const tick = ctimeMs % 1000 === 0 ? COARSE_TICK_MS : TICK_MS;
  return [ctimeMs < scanStart - tick ? ctimeMs : 0, mtimeMs, size, ino];
}

export function hasStamp(entry: Entry, { mode, ctimeMs, mtimeMs, size, ino }: Stats): boolean {
  return (
    entry[3] === mode && entry[4] === ctimeMs && entry[5] === mtimeMs && entry[6] === size && entry[7] === ino
  );
}

/** With `stats`, a later snapshot can tell that it has changed. */
export function gap(name: string, reason: Gap, before: Entry | undefined, stats?: Stats): Entry {
  const isSameGap = before?.[1] === "gap" && before[2] === reason;
  if (isSameGap && (!stats || hasStamp(before, stats))) return before;
  if (!stats) return [name, "gap", reason, 0, ...NO_STAMP];
  return [name, "gap", reason, stats.mode, stats.ctimeMs, stats.mtimeMs, stats.size, stats.ino];
}

export function link(path: string, name: string, before: Entry | undefined): Entry | undefined {
  const found = attempt((file) => ({ target: readlinkSync(file) }), path);
  if (typeof found === "string") return found === "missing" ? undefined : gap(name, found, before);
  if (found.target.includes("\uFFFD")) return gap(name, "name", before);
  return before?.[1] === "link" && before[2] === found.target
    ? before
    : [name, "link", found.target, 0, ...NO_STAMP];
}

/** The sandbox of any Tiro process puts these in a root for as long as it runs. */
export function isPlaceholder(path: string, name: string, stats: Stats): boolean {
  if (!isMarkedFolder(stats) || !PROTECTED_NAMES.includes(name)) return false;
  const names = attempt((folder) => readdirSync(folder), path);
  return typeof names === "string" || names.length === 0;
}
