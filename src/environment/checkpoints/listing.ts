// A snapshot is a tree of listings, one for each folder. A folder that has not changed keeps its address.
import type { IgnoreFile } from "./ignore.ts";
import type { Address, PackReader } from "./packs.ts";
import type { State } from "./records.ts";

export const GAPS = {
  ignored: "it is ignored",
  large: "it is too large",
  hidden: "the thread's permissions hide it",
  unreadable: "it could not be read",
  special: "it is not a file, a folder or a link",
  git: "it is git's own data",
  name: "its name or its target is not UTF-8",
} as const;

export type Gap = keyof typeof GAPS;

/**
 * A tuple, because a large workspace has 100,000 to parse. `data` is the address of a file's content or a
 * folder's listing, a link's target, or the reason for a gap. `mode` has the file's type too.
 */
export type Entry = readonly [
  name: string,
  type: "file" | "folder" | "link" | "gap",
  data: string,
  mode: number,
  ...stamp: Stamp,
];

/** While these stay the same, so does the content. */
export type Stamp = readonly [ctime: number, mtime: number, size: number, inode: number];

export const NO_STAMP: Stamp = [0, 0, 0, 0];

export interface Listing {
  readonly ignoreFiles: readonly IgnoreFile[];
  readonly entries: readonly Entry[];
  /** Whether each name in the folder has an entry. */
  readonly isWhole?: boolean;
}

/** The address's hash vouches for the shape. */
export function readListing(packs: PackReader, address: Address): Listing {
  return JSON.parse(packs.read(address).toString()) as Listing;
}

export function entriesIn(packs: PackReader, folder: Entry | undefined): Map<string, Entry> {
  const entries = folder?.[1] === "folder" ? readListing(packs, folder[2]).entries : [];
  return new Map(entries.map((entry) => [entry[0], entry]));
}

/** Undefined for a gap. */
export function stateOf(entry: Entry | undefined): State | undefined {
  if (!entry) return null;
  const [, type, data, mode] = entry;
  if (type === "file") return { type, mode: mode & 0o7777, content: data };
  if (type === "folder") return { type, mode: mode & 0o7777 };
  return type === "link" ? { type, target: data } : undefined;
}
