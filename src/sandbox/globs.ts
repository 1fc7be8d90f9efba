// A mount needs a path, so denied globs are turned into the paths that match when a command starts.
import { type Dirent, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describeError, errorCode, isMissing, TiroError } from "../base/errors.ts";
import { realPath } from "../base/paths.ts";
import { accessTo, type Confinement, denyWholly } from "./confinement.ts";
import { advance, isMatched, type Pattern, parseGlob, patternOf } from "./glob-pattern.ts";

// Each match is a mount, and bubblewrap takes at most 9,000 arguments.
const MAX_MATCHES = 1000;
const MAX_ENTRIES = 1_000_000;
const KERNEL_FOLDERS = ["/dev", "/proc", "/sys"];

/** The confinement with a deny rule for everything that its globs match now. */
export function expandGlobs(confinement: Confinement): Confinement {
  if (confinement.deniedGlobs.length === 0) return confinement;

  const scan = new Scan(confinement);
  const globs = confinement.deniedGlobs.flatMap(parseGlob);
  for (const base of new Set(globs.map((glob) => glob.base))) {
    const patterns = globs.filter((glob) => glob.base === base).map((glob) => patternOf(glob.parts));
    if (!patterns.some(isMatched)) scan.search(realPath(base), patterns, 1);
    else if (existsSync(base)) scan.hide(realPath(base));
  }
  return { ...confinement, rules: denyWholly(confinement.rules, [...scan.matches]) };
}

function isByName(next: Pattern, before: readonly Pattern[]): boolean {
  return next.type === "name" || !before.includes(next);
}

class Scan {
  readonly matches = new Set<string>();
  readonly #confinement: Confinement;
  #entries = 0;

  constructor(confinement: Confinement) {
    this.#confinement = confinement;
  }

  /** `folder` is a real path, and `depth` that of its entries. */
  search(folder: string, patterns: readonly Pattern[], depth: number): void {
    const maxDepth = this.#confinement.globScanMaxDepth ?? Number.POSITIVE_INFINITY;
    if (depth > maxDepth || patterns.length === 0 || KERNEL_FOLDERS.includes(folder)) return;

    for (const entry of this.#list(folder)) {
      const left = advance(patterns, entry.name);
      const isMatch = left.some(isMatched);
      if (left.length === 0 || (!isMatch && entry.isFile())) continue;

      const path = this.#realPathOf(folder, entry);
      // As in a shell, `**` does not lead through a link, which keeps the search out of loops.
      const inside = entry.isSymbolicLink() ? left.filter((next) => isByName(next, patterns)) : left;
      if (isMatch) this.hide(path);
      else this.search(path, inside, depth + 1);
    }
  }

  hide(path: string): void {
    this.matches.add(path);
    if (this.matches.size > MAX_MATCHES) {
      throw this.#failure(`match more than ${MAX_MATCHES} paths`, "Narrow them, or deny whole folders");
    }
  }

  #realPathOf(folder: string, entry: Dirent): string {
    const path = join(folder, entry.name);
    if (entry.name.includes("\uFFFD") && !existsSync(path)) {
      throw this.#failure(`cannot be applied to ${path}, whose name is not UTF-8`, "Rename it");
    }
    return entry.isSymbolicLink() ? realPath(path) : path;
  }

  #list(folder: string): Dirent[] {
    const entries = this.#read(folder);
    this.#entries += entries.length;
    if (this.#entries > MAX_ENTRIES) {
      const advice = "Start them in a deeper folder, or set glob_scan_max_depth";
      throw this.#failure(`need a search of more than ${MAX_ENTRIES} files and folders`, advice);
    }
    return entries;
  }

  #read(folder: string): Dirent[] {
    try {
      return readdirSync(folder, { withFileTypes: true });
    } catch (error) {
      if (isMissing(error) || errorCode(error) === "ELOOP") return [];
      if (errorCode(error) !== "EACCES") {
        throw this.#failure(
          `cannot be searched in ${folder}: ${describeError(error)}`,
          "Repair or remove it",
        );
      }
      // A command could open a match in it by name, or make the folder readable first.
      if (accessTo({ rules: this.#confinement.rules }, folder) !== "deny") this.hide(folder);
      return [];
    }
  }

  #failure(what: string, advice: string): TiroError {
    return new TiroError(
      `The denied globs (${this.#confinement.deniedGlobs.join(", ")}) ${what}. ${advice}.`,
    );
  }
}
