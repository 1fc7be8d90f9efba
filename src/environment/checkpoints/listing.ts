// A snapshot is a tree of listings, one for each folder. A folder that has not changed keeps its address.
import { lstatSync } from "node:fs";
import { relative, sep } from "node:path";
import type { IgnoreFile } from "./ignore.ts";
import { type Address, DamageError, type PackReader } from "./packs.ts";
import type { Snapshot, State } from "./records.ts";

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

const TYPES = ["file", "folder", "link", "gap"] as const;
const FILE = TYPES.indexOf("file");

const FORMAT = 1;
const HEADER_NUMBERS = 2;
const ENTRY_NUMBERS = 6;

/**
 * `data` is the address of a file's content or a folder's listing, a link's target, or the reason for a gap.
 * `mode` has the file's type too.
 */
export type Entry = readonly [
  name: string,
  type: (typeof TYPES)[number],
  data: string,
  mode: number,
  ...stamp: Stamp,
];

/** While these stay the same, so does the content. */
export type Stamp = readonly [ctime: number, mtime: number, size: number, inode: number];

export const NO_STAMP: Stamp = [0, 0, 0, 0];

interface Facts {
  readonly ignoreFiles: readonly IgnoreFile[];
  /** Whether each name in the folder has an entry. */
  readonly isWhole: boolean;
}

/**
 * First come doubles: the format, the count, and each entry's type, mode and stamp. Then texts, parted by NUL: the
 * facts, all names, and each entry's data. So an unchanged file is recognised with nothing parsed or built.
 */
export function encodeListing(facts: Facts, entries: readonly Entry[]): Buffer {
  const numbers = new Float64Array(HEADER_NUMBERS + entries.length * ENTRY_NUMBERS);
  numbers.set([FORMAT, entries.length]);
  entries.forEach((entry, index) => {
    const row = [TYPES.indexOf(entry[1]), entry[3], entry[4], entry[5], entry[6], entry[7]];
    numbers.set(row, HEADER_NUMBERS + index * ENTRY_NUMBERS);
  });
  const names = entries.map((entry) => entry[0]).join("/");
  const text = [JSON.stringify(facts), names, ...entries.map((entry) => entry[2])].join("\0");
  return Buffer.concat([Buffer.from(numbers.buffer), Buffer.from(text)]);
}

export class Listing {
  readonly facts: Facts;
  readonly names: readonly string[];
  readonly #numbers: Float64Array;
  readonly #storedData: Buffer;
  #data: readonly string[] | undefined;
  #indexes: ReadonlyMap<string, number> | undefined;

  /** The address's hash vouches for the shape. */
  constructor(packs: PackReader, address: Address) {
    const bytes = packs.read(address);
    const [format, count = 0] = new Float64Array(bytes.buffer, bytes.byteOffset, HEADER_NUMBERS);
    if (format !== FORMAT) throw new DamageError(address);
    this.#numbers = new Float64Array(bytes.buffer, bytes.byteOffset, HEADER_NUMBERS + count * ENTRY_NUMBERS);
    const factsEnd = bytes.indexOf(0, this.#numbers.byteLength);
    const namesEnd = count > 0 ? bytes.indexOf(0, factsEnd + 1) : factsEnd;
    this.facts = JSON.parse(bytes.toString("utf8", this.#numbers.byteLength, factsEnd)) as Facts;
    this.names = count > 0 ? bytes.toString("utf8", factsEnd + 1, namesEnd).split("/") : [];
    this.#storedData = bytes.subarray(namesEnd + 1);
  }

  /** -1 if it has no such entry. */
  indexOf(name: string, likely: number): number {
    if (this.names[likely] === name) return likely;
    this.#indexes ??= new Map(this.names.map((known, index) => [known, index]));
    return this.#indexes.get(name) ?? -1;
  }

  get(name: string, likely: number): Entry | undefined {
    return this.entry(this.indexOf(name, likely));
  }

  /** Undefined unless the entry at `index` is a file, and `path` has its stamp. */
  sizeIfUnchanged(index: number, path: string): number | undefined {
    const numbers = this.#numbers;
    const at = HEADER_NUMBERS + index * ENTRY_NUMBERS;
    if (numbers[at] !== FILE) return undefined;
    try {
      const { mode, ctimeMs, mtimeMs, size, ino } = lstatSync(path);
      const isSame =
        numbers[at + 1] === mode &&
        numbers[at + 2] === ctimeMs &&
        numbers[at + 3] === mtimeMs &&
        numbers[at + 4] === size &&
        numbers[at + 5] === ino;
      return isSame ? size : undefined;
    } catch {
      return undefined;
    }
  }

  /** Whether both have a file at `index`, with the same name, mode, inode and content. */
  sharesFileWith(other: Listing, index: number): boolean {
    const at = HEADER_NUMBERS + index * ENTRY_NUMBERS;
    return (
      index < this.names.length &&
      this.names[index] === other.names[index] &&
      this.#numbers[at] === FILE &&
      this.#numbers[at + 1] === other.#numbers[at + 1] &&
      this.#numbers[at + 5] === other.#numbers[at + 5] &&
      this.#dataAt(index) === other.#dataAt(index)
    );
  }

  entry(index: number): Entry | undefined {
    if (index < 0) return undefined;
    const numbers = this.#numbers;
    const at = HEADER_NUMBERS + index * ENTRY_NUMBERS;
    return [
      this.names[index],
      TYPES[numbers[at] ?? FILE],
      this.#dataAt(index),
      numbers[at + 1],
      numbers[at + 2],
      numbers[at + 3],
      numbers[at + 4],
      numbers[at + 5],
    ] as Entry;
  }

  #dataAt(index: number): string | undefined {
    this.#data ??= this.#storedData.toString().split("\0");
    return this.#data[index];
  }
}

export function listingOf(packs: PackReader, folder: Entry | undefined): Listing | undefined {
  return folder?.[1] === "folder" ? new Listing(packs, folder[2]) : undefined;
}

/** The entry at `path`, or else the gap that it lies in. */
export function find(
  snapshot: Snapshot,
  path: string,
  packs: PackReader,
): { entry: Entry | undefined; isExact: boolean } {
  let entry: Entry | undefined = entryOf(snapshot);
  for (const name of relative(snapshot.root, path).split(sep).filter(Boolean)) {
    if (entry?.[1] === "gap") return { entry, isExact: false };
    entry = listingOf(packs, entry)?.get(name, 0);
  }
  return { entry, isExact: true };
}

export function entryOf({ listing, mode }: Snapshot): Entry {
  return ["", "folder", listing, mode, ...NO_STAMP];
}

/** Undefined for a gap. */
export function stateOf(entry: Entry | undefined): State | undefined {
  if (!entry) return null;
  const [, type, data, mode] = entry;
  if (type === "file") return { type, mode: mode & 0o7777, content: data };
  if (type === "folder") return { type, mode: mode & 0o7777 };
  return type === "link" ? { type, target: data } : undefined;
}
