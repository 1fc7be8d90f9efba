import { occurrences } from "./occurrences.ts";
import { PatchError } from "./patch-error.ts";
import type { TextFile } from "./text-file.ts";

type Normalise = (line: string) => string;

export interface Match {
  readonly start: number;
  /** The start of this match and of each later one that is as strict and ends by the line `end`. */
  startsBefore(end: number): number[];
}

/** Drops outer whitespace and turns typographic dashes, quotes and spaces into ASCII. */
export function loosen(line: string): string {
  const trimmed = line.trim();
  if (!/[^ -~]/.test(trimmed)) return trimmed;
  return trimmed
    .replace(/[\u2010-\u2015\u2212]/g, "-")
    .replace(/[\u2018-\u201b]/g, "'")
    .replace(/[\u201c-\u201f]/g, '"')
    .replace(/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, " ");
}

const AS_IT_IS: Normalise = (line) => line;
const STRICTEST_FIRST: readonly Normalise[] = [
  AS_IT_IS,
  (line) => line.trimEnd(),
  (line) => line.trim(),
  loosen,
];

/** A patch gets this many scans of the file, and a floor that spares small files the limit. */
const MAX_SCANS = 64;
const MIN_LINE_BUDGET = 10_000_000;

/** Finds runs of lines in one file, by the strictest comparison that finds any. */
export class LineSearch {
  readonly #passes: readonly Pass[];
  readonly #path: string;
  #lineBudget: number;

  constructor(file: TextFile, path: string) {
    this.#passes = file.hasInvalidBytes
      ? passesWithLatin1(file)
      : STRICTEST_FIRST.map((normalise) => new Pass(file.lines, normalise));
    this.#path = path;
    this.#lineBudget = Math.max(MIN_LINE_BUDGET, MAX_SCANS * file.lines.length);
  }

  /** The first place at or after the line `from`. The pattern must not be empty. */
  find(pattern: readonly string[], from: number): Match | undefined {
    for (const pass of this.#passes) {
      const wanted = pattern.map(pass.normalisePattern);
      if (pass.rulesOut(wanted, from)) continue;
      const [start] = occurrences(pass.lines, wanted, from);
      this.#spend((start ?? pass.lines.length) - from);
      if (start === undefined) {
        pass.noteMiss();
        continue;
      }
      const startsBefore = (end: number): number[] => {
        this.#spend(end - start);
        return Array.from(occurrences(pass.lines.slice(start, end), wanted, 0), (offset) => start + offset);
      };
      return { start, startsBefore };
    }
    return undefined;
  }

  #spend(lineCount: number): void {
    this.#lineBudget -= lineCount;
    if (this.#lineBudget >= 0) return;
    throw new PatchError(
      `Failed to place the hunks in ${this.#path}: too many of them match only loosely or in many places. ` +
        "Copy the file's lines exactly, or send fewer hunks at a time.",
    );
  }
}

/** The file under one way of comparing lines. Nothing is computed until a search needs it. */
class Pass {
  readonly normalisePattern: Normalise;
  readonly #readLines: () => readonly string[];
  #lines: readonly string[] | undefined;
  #lastIndexes: Map<string, number> | undefined;
  #misses = 0;

  constructor(lines: readonly string[], normalise: Normalise, normalisePattern = normalise) {
    this.#readLines = () => (normalise === AS_IT_IS ? lines : lines.map(normalise));
    this.normalisePattern = normalisePattern;
  }

  get lines(): readonly string[] {
    this.#lines ??= this.#readLines();
    return this.#lines;
  }

  /** A miss scans to the end of the file. After a few, an index is cheaper than more of them. */
  noteMiss(): void {
    if (++this.#misses === 4) this.#lastIndexes = new Map(this.lines.map((line, index) => [line, index]));
  }

  rulesOut(wanted: readonly string[], from: number): boolean {
    const lastIndexes = this.#lastIndexes;
    return lastIndexes !== undefined && wanted.some((line) => (lastIndexes.get(line) ?? -1) < from);
  }
}

/** A Latin-1 byte may be written as its letter, which is the more exact, or as U+FFFD, line by line. */
function passesWithLatin1(file: TextFile): Pass[] {
  const latin1Lines = file.lines.map((_, index) => file.latin1Line(index));
  const asSeen = new Map<string, string>();
  for (const [index, line] of file.lines.entries()) {
    if (line !== latin1Lines[index]) asSeen.set(file.latin1Line(index), line);
  }
  return STRICTEST_FIRST.flatMap((normalise) => [
    new Pass(latin1Lines, normalise),
    new Pass(file.lines, normalise, (line) => normalise(asSeen.get(line) ?? line)),
  ]);
}
