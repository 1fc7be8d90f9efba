// A draft as Vim sees it: one cell for each character on the screen, and one for each line end.
import type { Snapshot } from "../undo-history.ts";

export type Cells = readonly string[];

export interface Sheet {
  readonly cells: Cells;
  /** The cursor's cell. */
  readonly at: number;
}

/** `end` is the first cell after it. Whole lines end before their last line end. */
export interface Range {
  readonly start: number;
  readonly end: number;
  readonly isLines?: boolean;
}

const segmenter = new Intl.Segmenter();

export function cellsOf(text: string): string[] {
  // Segmenting is slow on a long text, so it gets only the short runs that need it.
  return text
    .split(/([ -~]?[^\n -~]+)/)
    .flatMap((run, index) =>
      index % 2 === 0 ? [...run] : Array.from(segmenter.segment(run), ({ segment }) => segment),
    );
}

export function sheetOf({ text, cursor }: Snapshot): Sheet {
  const cells = cellsOf(text);
  let at = 0;
  for (let offset = 0; offset < cursor; at++) offset += cells[at]?.length ?? cursor;
  return { cells, at };
}

export function snapshotOf({ cells, at }: Sheet): Snapshot {
  return { text: cells.join(""), cursor: cells.slice(0, at).join("").length };
}

export function lineStart(cells: Cells, at: number): number {
  return at === 0 ? 0 : cells.lastIndexOf("\n", at - 1) + 1;
}

export function lineEnd(cells: Cells, at: number): number {
  const end = cells.indexOf("\n", at);
  return end < 0 ? cells.length : end;
}

export function isEmptyLine(cells: Cells, at: number): boolean {
  return (at === 0 || cells[at - 1] === "\n") && (cells[at] ?? "\n") === "\n";
}

export function isBlank(cell: string | undefined): boolean {
  return cell === " " || cell === "\t";
}

export function firstNonBlank(cells: Cells, at: number): number {
  return skip(cells, lineStart(cells, at), 1, (index) => isBlank(cells[index]));
}

/** The first place from `at` on that fails `test`, which may be one past either end. */
export function skip(cells: Cells, at: number, step: number, test: (index: number) => boolean): number {
  let index = at;
  while (index >= 0 && index < cells.length && test(index)) index += step;
  return index;
}

/** A word is a run of one kind. A big word is any run without a space. */
export function kindOf(cell: string | undefined, isBig: boolean): "space" | "word" | "sign" {
  if (cell === undefined || /^\s/.test(cell)) return "space";
  return isBig || /^[\p{L}\p{N}_]/u.test(cell) ? "word" : "sign";
}

/** Outside insert mode the cursor is on a character, unless its line has none. */
export function onCharacter({ cells, at }: Sheet): Sheet {
  const last = Math.max(lineStart(cells, at), lineEnd(cells, at) - 1);
  return { cells, at: Math.min(at, last) };
}

export function wholeLines(cells: Cells, first: number, last: number): Range {
  return { start: lineStart(cells, first), end: lineEnd(cells, last), isLines: true };
}

/** The start of the line that many below, or of the nearest one that exists. */
export function lineBelow(cells: Cells, at: number, count: number): number {
  let start = lineStart(cells, at);
  for (let left = count; left > 0 && lineEnd(cells, start) < cells.length; left--)
    start = lineEnd(cells, start) + 1;
  for (let left = count; left < 0 && start > 0; left++) start = lineStart(cells, start - 1);
  return start;
}
