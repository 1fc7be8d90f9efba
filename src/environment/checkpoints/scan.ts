// Walks a root, and copies into a pack whatever differs from the snapshot before.
import { lstatSync, readdirSync, type Stats } from "node:fs";
import { sep } from "node:path";
import { setImmediate as yieldToEvents } from "node:timers/promises";
import { once } from "../../base/async.ts";
import { LARGEST_FILE_BYTES, readBytes } from "./disk.ts";
import { attempt, gap, hasStamp, isPlaceholder, link, stampOf } from "./entries.ts";
import { ignoreFileAt, Repository } from "./git-files.ts";
import type { Hiding } from "./hiding.ts";
import { type IgnoreFile, IgnoreRules } from "./ignore.ts";
import { type Entry, type Gap, type Listing, readListing } from "./listing.ts";
import type { Address, PackReader, PackWriter } from "./packs.ts";
import type { Limits } from "./port.ts";
import { Tally, TooLarge } from "./tally.ts";

const SLICE_MS = 15;

export interface ScanSetup {
  readonly reader: PackReader;
  /** Without one, the root is only measured. */
  readonly writer: PackWriter | undefined;
  readonly limits: Limits;
  readonly hiding: Hiding;
  readonly userIgnoreFile: string;
  /**
   * After a turn, what is covered is decided as it was before the turn. Otherwise an edit of `.gitignore` would
   * make an old `.env` look new, and an undo would delete it.
   */
  readonly isAfterTurn: boolean;
}

interface Surroundings {
  readonly rules: IgnoreRules;
  readonly rulesChanged: boolean;
  readonly repository: Repository | undefined;
  /** The folder is ignored, and is entered only for its tracked files. */
  readonly isIgnored: boolean;
  readonly tally: Tally;
}

export class Scan {
  readonly tally: Tally;
  readonly #setup: ScanSetup;
  readonly #root: string;
  readonly #startedAt = Date.now();
  #sliceEnd = this.#startedAt + SLICE_MS;

  constructor(root: string, setup: ScanSetup) {
    this.#root = root;
    this.#setup = setup;
    this.tally = Tally.ofRoot(setup.limits, setup.isAfterTurn);
  }

  /** Returns the address of the root's listing. */
  run(previous: Address | undefined): Promise<Address> {
    const around = {
      rules: new IgnoreRules([]),
      rulesChanged: false,
      repository: undefined,
      isIgnored: false,
    };
    return this.#folder(this.#root, readdirSync(this.#root), previous, { ...around, tally: this.tally });
  }

  /** With no `names`, the folder has the same ones as its listing at `address`. */
  async #folder(
    path: string,
    given: readonly string[] | undefined,
    address: Address | undefined,
    outer: Surroundings,
  ): Promise<Address> {
    const previous = address === undefined ? undefined : readListing(this.#setup.reader, address);
    const known = previous?.entries ?? [];
    const names = given ?? (previous?.isWhole ? known.map((entry) => entry[0]) : readdirSync(path));
    const { ignoreFiles, inner } = this.#enter(path, names, previous, outer);
    const entries = await this.#entries(path, names, known, inner);
    const isWhole = entries.length === names.length;
    const isUnchanged =
      ignoreFiles === previous?.ignoreFiles &&
      isWhole === previous.isWhole &&
      entries.length === known.length &&
      entries.every((entry, index) => entry === known[index]);
    if (address !== undefined && isUnchanged) return address;
    const listing: Listing = { ignoreFiles, entries, isWhole };
    return this.#setup.writer?.add(Buffer.from(JSON.stringify(listing)), address) ?? "";
  }

  async #entries(
    folder: string,
    names: readonly string[],
    known: readonly Entry[],
    around: Surroundings,
  ): Promise<Entry[]> {
    const byName = once(() => new Map(known.map((entry) => [entry[0], entry])));
    const entries: Entry[] = [];
    for (const name of names) {
      const inPlace = known[entries.length];
      const before = inPlace?.[0] === name ? inPlace : byName().get(name);
      const found = this.#entry(folder + sep + name, name, before, around);
      // Only a folder is awaited: a promise for each file would cost as much as its `lstat`.
      const entry = typeof found === "function" ? await found() : found;
      if (entry) entries.push(entry);
      if (Date.now() > this.#sliceEnd) await this.#pause();
    }
    return entries;
  }

  async #pause(): Promise<void> {
    await yieldToEvents();
    this.#sliceEnd = Date.now() + SLICE_MS;
  }

  #enter(
    path: string,
    names: readonly string[],
    previous: Listing | undefined,
    outer: Surroundings,
  ): { ignoreFiles: readonly IgnoreFile[]; inner: Surroundings } {
    const { isAfterTurn, userIgnoreFile } = this.#setup;
    const own = path === this.#root || names.includes(".git") ? Repository.around(path) : undefined;
    const stored = previous?.ignoreFiles ?? [];
    const current = isAfterTurn
      ? stored
      : [
          ...(own?.ignoreFilesAbove(path, userIgnoreFile) ?? []),
          ...(names.includes(".gitignore") ? ignoreFileAt(path) : []),
        ];
    const hasChanged = JSON.stringify(current) !== JSON.stringify(stored);
    const inner = {
      ...outer,
      rules: current.length > 0 ? new IgnoreRules(current, outer.rules) : outer.rules,
      rulesChanged: outer.rulesChanged || hasChanged,
      repository: own ?? outer.repository,
    };
    return { ignoreFiles: hasChanged ? current : stored, inner };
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
    if (name.length === 4 && name.toLowerCase() === ".git") return gap(name, "git", before);
    if (this.#setup.hiding.hidesByName(path)) return gap(name, "hidden", before);

    const reason = this.#reasonToSkip(path, name, stats, before, around);
    if (reason) return gap(name, reason, before, stats);
    if (stats.isDirectory()) return () => this.#subfolder(path, name, stats, before, around);
    if (!stats.isFile())
      return stats.isSymbolicLink() ? link(path, name, before) : gap(name, "special", before);
    return this.#file(path, name, stats, before, around.tally);
  }

  #reasonToSkip(
    path: string,
    name: string,
    stats: Stats,
    before: Entry | undefined,
    around: Surroundings,
  ): Gap | undefined {
    const wasCovered = before !== undefined && before[1] !== "gap";
    if (this.#setup.isAfterTurn && before) return wasCovered ? undefined : (before[2] as Gap);
    const isFolder = stats.isDirectory();
    if (wasCovered && !around.rulesChanged && isFolder === (before[1] === "folder")) return undefined;
    const matches = around.isIgnored || around.rules.ignores(path, name, isFolder);
    return matches && !around.repository?.tracks(path, isFolder) ? "ignored" : undefined;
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
    const isIgnored = around.isIgnored || around.rules.ignores(path, name, true);
    try {
      const address = await this.#folder(path, names, previous, { ...around, isIgnored, tally });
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
