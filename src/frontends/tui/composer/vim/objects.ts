// Vim's text objects: a word, a paragraph, or what stands in quotes or brackets.
import {
  type Cells,
  firstNonBlank,
  isBlank,
  kindOf,
  lineEnd,
  lineStart,
  type Range,
  type Sheet,
  skip,
  wholeLines,
} from "./cells.ts";
import type { Command } from "./commands.ts";

const BRACKETS = ["()b", "[]", "{}B", "<>"];

/** For a command whose key is `i` (inner) or `a` (around). */
export function objectOf(sheet: Sheet, { key, argument = "", count = 1 }: Command): Range | undefined {
  const isAround = key === "a";
  if (argument === "w" || argument === "W") return words(sheet, isAround, count, argument === "W");
  if (argument === "p") return paragraph(sheet, isAround);
  if (/^["'`]$/.test(argument)) return quoted(sheet, isAround, argument);
  const pair = BRACKETS.find((names) => argument.length === 1 && names.includes(argument));
  return pair === undefined ? undefined : bracketed(sheet, isAround, count, pair);
}

/** The partner of the next bracket in the line. */
export function matchingBracket({ cells, at }: Sheet): number | undefined {
  const place = skip(cells, at, 1, (index) => !"()[]{}\n".includes(cells[index] ?? ""));
  const bracket = cells[place] ?? "\n";
  const pair = BRACKETS.find((names) => names.includes(bracket));
  return pair === undefined ? undefined : unmatched(cells, place, bracket === pair[0] ? 1 : -1, pair);
}

function words({ cells, at }: Sheet, isAround: boolean, count: number, isBig: boolean): Range {
  const endOfRun = (from: number, step: number): number => {
    const kind = kindOf(cells[from], isBig);
    return skip(cells, from, step, (index) => cells[index] !== "\n" && kindOf(cells[index], isBig) === kind);
  };
  const start = Math.min(at, endOfRun(at, -1) + 1);
  let end = at;
  for (let left = count; left > 0; left--) {
    const startsBlank = isBlank(cells[end]);
    end = endOfRun(end, 1);
    if (isAround && (startsBlank || isBlank(cells[end]))) end = endOfRun(end, 1);
  }
  if (!isAround || isBlank(cells[at]) || isBlank(cells[end - 1])) return { start, end };
  // With no space after the word, the one before it goes, unless that is the line's indent.
  return { start: start > firstNonBlank(cells, at) ? blanksBefore(cells, start) : start, end };
}

function blanksBefore(cells: Cells, at: number): number {
  return skip(cells, at - 1, -1, (index) => isBlank(cells[index])) + 1;
}

function paragraph({ cells, at }: Sheet, isAround: boolean): Range {
  const isGap = (index: number): boolean => firstNonBlank(cells, index) === lineEnd(cells, index);
  const edge = (from: number, step: number): number => {
    let place = from;
    for (let next = from; next >= 0 && next <= cells.length && isGap(next) === isGap(from); ) {
      place = step > 0 ? lineEnd(cells, next) : lineStart(cells, next);
      next = place + step;
    }
    return place;
  };
  const [start, end] = [edge(at, -1), edge(at, 1)];
  if (isAround && end < cells.length) return wholeLines(cells, start, edge(end + 1, 1));
  return wholeLines(cells, isAround && start > 0 && !isGap(at) ? edge(start - 1, -1) : start, end);
}

function quoted({ cells, at }: Sheet, isAround: boolean, quote: string): Range | undefined {
  const first = lineStart(cells, at);
  const marks = cells
    .slice(first, lineEnd(cells, at))
    .flatMap((cell, column) =>
      cell === quote && cells[first + column - 1] !== "\\" ? [first + column] : [],
    );
  const before = marks.filter((mark) => mark < at).length;
  const opening = marks[before] === at ? before - (before % 2) : Math.max(0, before - 1);
  const [open, close] = marks.slice(opening);
  if (open === undefined || close === undefined) return undefined;
  if (!isAround) return { start: open + 1, end: close };
  const end = skip(cells, close + 1, 1, (index) => isBlank(cells[index]));
  return { start: end > close + 1 ? open : blanksBefore(cells, open), end };
}

function bracketed({ cells, at }: Sheet, isAround: boolean, count: number, pair: string): Range | undefined {
  // Outside any pair, the next one counts.
  let open =
    cells[at] === pair[0] ? at : (unmatched(cells, at, -1, pair) ?? cells.indexOf(pair.charAt(0), at));
  for (let left = count - 1; left > 0 && open >= 0; left--) open = unmatched(cells, open, -1, pair) ?? -1;
  const close = open < 0 ? undefined : unmatched(cells, open, 1, pair);
  if (close === undefined) return undefined;
  if (isAround) return { start: open, end: close + 1 };
  // Brackets keep the lines that they have to themselves.
  const start = cells[open + 1] === "\n" ? open + 2 : open + 1;
  const end = firstNonBlank(cells, close) === close ? Math.max(start, lineStart(cells, close) - 1) : close;
  return { start, end, isLines: start > open + 1 && end < close && cells[end] === "\n" };
}

/** The nearest bracket in that direction that is not one of a pair on the way. */
function unmatched(cells: Cells, from: number, step: number, [open, close]: string): number | undefined {
  const [wanted, nested] = step > 0 ? [close, open] : [open, close];
  let depth = 0;
  for (let index = from + step; index >= 0 && index < cells.length; index += step) {
    if (cells[index] === nested) depth++;
    if (cells[index] === wanted && depth-- === 0) return index;
  }
  return undefined;
}
