// Walks a root, and copies into a pack whatever differs from the snapshot before.
import { lstatSync, readdirSync, type Stats } from "node:fs";
import { sep } from "node:path";
import { isWorkingFolder, LARGEST_FILE_BYTES, readBytes } from "./disk.ts";
import { attempt, gap, hasStamp, isPlaceholder, link, stampOf } from "./entries.ts";
import { type Entry, encodeListing, Listing } from "./listing.ts";
import type { Address, PackReader, PackWriter } from "./packs.ts";
import type { Limits } from "./port.ts";
import {
  aroundRoot,
  aroundSubfolder,
  type Coverage,
  enter,
  reasonToSkip,
  type Surroundings,
} from "./surroundings.ts";
import { Tally, TooLarge } from "./tally.ts";

const SLICE_MS = 15;
const FILES_BETWEEN_CLOCK_READS = 256;

export interface ScanSetup extends Coverage {
  readonly reader: PackReader;
  /** Without one, the root is only measured. */
  readonly writer: PackWriter | undefined;
  readonly limits: Limits;
  readonly signal: AbortSignal | undefined;
}

/** A number stands for the entry that the listing from before has at that index. */
type Row = Entry | number;

export class Scan {
  readonly tally: Tally;
  readonly #setup: ScanSetup;
  readonly #root: string;
  /** What can be cut from the start of a path. The kernel finds a short path a fifth faster. */
  readonly #workingFolderLength: number;
  readonly #startedAt = Date.now();
  #sliceEnd = this.#startedAt + SLICE_MS;

  constructor(root: string, setup: ScanSetup) {
    this.#root = root;
    this.#setup = setup;
    this.#workingFolderLength = isWorkingFolder(root) ? (root + sep).length : 0;
    this.tally = Tally.ofRoot(setup.limits, setup.isAfterTurn);
  }

  /** Returns the address of the root's listing. */
  run(previous: Address | undefined): Promise<Address> {
    return this.#folder(this.#root, readdirSync(this.#root), previous, aroundRoot(this.tally));
  }

  /** With no `names`, the folder has the same ones as its listing at `address`. */
  async #folder(
    path: string,
    given: readonly string[] | undefined,
    address: Address | undefined,
    outer: Surroundings,
  ): Promise<Address> {
    const previous = address === undefined ? undefined : new Listing(this.#setup.reader, address);
    const names = given ?? (previous?.facts.isWhole ? previous.names : readdirSync(path));
    const { ignoreFiles, inner } = enter(
      { path, names },
      previous?.facts.ignoreFiles ?? [],
      outer,
      this.#setup,
    );
    const rows = await this.#rows(path, names, previous, inner);
    const isWhole = rows.length === names.length;
    const isUnchanged =
      ignoreFiles === previous?.facts.ignoreFiles &&
      isWhole === previous.facts.isWhole &&
      rows.length === previous.names.length &&
      rows.every((row, index) => row === index);
    if (address !== undefined && isUnchanged) return address;
    const entries = rows.map((row) => (typeof row === "number" ? previous?.entry(row) : row) as Entry);
    return this.#setup.writer?.add(encodeListing({ ignoreFiles, isWhole }, entries), address) ?? "";
  }

  async #rows(
    folder: string,
    names: readonly string[],
    previous: Listing | undefined,
    around: Surroundings,
  ): Promise<Row[]> {
    const coversAsBefore = !around.rulesChanged && !this.#setup.hiding.hidesByNameIn(folder);
    const trusted = coversAsBefore ? previous : undefined;
    const quickPrefix = (folder + sep).slice(this.#workingFolderLength);
    const rows: Row[] = [];
    for (const name of names) {
      const index = previous?.indexOf(name, rows.length) ?? -1;
      if (this.#isUnchangedFile(trusted, index, quickPrefix + name, around.tally)) {
        if (rows.push(index) % FILES_BETWEEN_CLOCK_READS > 0) continue;
      } else {
        const before = previous?.entry(index);
        const found = this.#entry(folder + sep + name, name, before, around);
        // Only a folder is awaited: a promise for each file would cost as much as its `lstat`.
        addRow(rows, typeof found === "function" ? await found() : found, before, index);
      }
      if (Date.now() > this.#sliceEnd) await this.#pause();
    }
    return rows;
  }

  /** Nearly every entry is one, so this is all that is done for it. */
  #isUnchangedFile(previous: Listing | undefined, index: number, path: string, tally: Tally): boolean {
    const size = previous?.sizeIfUnchanged(index, path);
    if (size === undefined || size > this.#setup.limits.maxFileBytes) return false;
    tally.addEntry();
    tally.addBytes(size);
    return true;
  }

  async #pause(): Promise<void> {
    await new Promise((resolve) => setImmediate(resolve));
    this.#setup.signal?.throwIfAborted();
    this.#sliceEnd = Date.now() + SLICE_MS;
  }

  #entry(
    path: string,
    name: string,
    before: Entry | undefined,
    around: Surroundings,
  ): Entry | undefined | (() => Promise<Entry | undefined>) {
    const stats = attempt<Stats>(lstatSync, path);
    if (stats === "missing") return name.includes("\uFFFD") ? gap(name, "name", before) : undefined;
    if (stats === "unreadable") return gap(name, stats, before);
    if (isPlaceholder(path, name, stats)) return undefined;
    around.tally.addEntry();
    if (name.toLowerCase() === ".git" || around.repository?.keepsDataIn(path))
      return gap(name, "git", before);
    if (this.#setup.hiding.hidesByName(path)) return gap(name, "hidden", before);

    const reason = reasonToSkip({ path, name, stats }, before, around, this.#setup.isAfterTurn);
    if (reason) return gap(name, reason, before, stats);
    if (stats.isDirectory()) return () => this.#subfolder(path, name, stats, before, around);
    if (!stats.isFile())
      return stats.isSymbolicLink() ? link(path, name, before) : gap(name, "special", before);
    return this.#file(path, name, stats, before, around.tally);
  }

  async #subfolder(
    path: string,
    name: string,
    stats: Stats,
    before: Entry | undefined,
    around: Surroundings,
  ): Promise<Entry | undefined> {
    const isKnown = before?.[1] === "folder" && hasStamp(before, stats);
    const names = isKnown ? undefined : attempt((folder) => readdirSync(folder), path);
    if (names === "missing") return undefined;
    if (names === "unreadable") return gap(name, names, before, stats);

    const previous = before?.[1] === "folder" ? before[2] : undefined;
    const tally =
      this.#setup.isAfterTurn && previous === undefined ? around.tally.forNewFolder() : around.tally;
    try {
      const address = await this.#folder(path, names, previous, aroundSubfolder(path, name, around, tally));
      return address === previous && isKnown
        ? before
        : [name, "folder", address, stats.mode, ...stampOf(stats, this.#startedAt)];
    } catch (error) {
      if (error instanceof TooLarge && tally !== around.tally) return gap(name, "large", before, stats);
      throw error;
    }
  }

  #file(
    path: string,
    name: string,
    stats: Stats,
    before: Entry | undefined,
    tally: Tally,
  ): Entry | undefined {
    const { writer, limits, hiding, isAfterTurn } = this.#setup;
    const previous = before?.[1] === "file" ? before[2] : undefined;
    // A covered file stays covered for the rest of the turn in which it grows.
    const maxBytes = isAfterTurn && previous !== undefined ? LARGEST_FILE_BYTES : limits.maxFileBytes;
    if (stats.size > maxBytes) return gap(name, "large", before, stats);
    tally.addBytes(stats.size);
    if (!writer || (before?.[1] === "file" && hasStamp(before, stats))) return before;
    if (hiding.hides(path)) return gap(name, "hidden", before);

    const bytes = attempt((file) => readBytes(file, LARGEST_FILE_BYTES), path);
    if (bytes === "missing") return undefined;
    if (bytes === "unreadable" || !bytes) return gap(name, "unreadable", before, stats);
    return [name, "file", writer.add(bytes, previous), stats.mode, ...stampOf(stats, this.#startedAt)];
  }
}

function addRow(rows: Row[], entry: Entry | undefined, before: Entry | undefined, index: number): void {
  if (entry) rows.push(entry === before ? index : entry);
}
