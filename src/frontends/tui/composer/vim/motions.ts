// Where each of Vim's motions leads.
import {
  type Cells,
  cellsOf,
  firstNonBlank,
  isEmptyLine,
  kindOf,
  lineBelow,
  lineEnd,
  lineStart,
  type Sheet,
  skip,
} from "./cells.ts";
import type { Command } from "./commands.ts";
import { matchingBracket } from "./objects.ts";

export interface Motion {
  readonly to: number;
  /** What an operator takes, beyond the cells before the further end. */
  readonly takes?: "end" | "lines";
}

type Step = (cells: Cells, at: number, isBig: boolean) => number;

/** Undefined if the command is no motion, or leads nowhere. */
export function motionOf(sheet: Sheet, command: Command): Motion | undefined {
  return (
    wordMotion(sheet, command) ??
    motionInLine(sheet, command) ??
    motionToLine(sheet, command) ??
    searchMotion(sheet, command)
  );
}

function wordMotion(sheet: Sheet, { key, count = 1, operator }: Command): Motion | undefined {
  const { cells, at } = sheet;
  const isBig = /[WBE]/.test(key);
  const repeated = (step: Step, times = count, from = at): number =>
    Array.from({ length: times }).reduce<number>((place) => step(cells, place, isBig), from);
  switch (key.length > 1 ? key.replace("E", "e") : key.toLowerCase()) {
    case "w": {
      // As in Vim, `cw` leaves the space after the word.
      if (operator === "c" && kindOf(cells[at], isBig) !== "space")
        return { to: repeated(wordEnd, count - 1, endOfRun(cells, at, 1, isBig)), takes: "end" };
      const last = repeated(nextWord, count - 1);
      const stopsAtLineEnd = operator && !isEmptyLine(cells, last);
      return {
        to: Math.min(nextWord(cells, last, isBig), stopsAtLineEnd ? lineEnd(cells, last) : cells.length),
      };
    }
    case "b":
      return at === 0 ? undefined : { to: repeated(previousWord) };
    case "e":
      return { to: repeated(wordEnd), takes: "end" };
    case "ge":
      return at === 0 ? undefined : { to: repeated(previousWordEnd), takes: "end" };
    case "}":
      return { to: repeated(nextParagraph) };
    case "{":
      return { to: repeated(previousParagraph) };
    default:
      return undefined;
  }
}

function motionInLine({ cells, at }: Sheet, { key, count = 1 }: Command): Motion | undefined {
  const [start, end] = [lineStart(cells, at), lineEnd(cells, at)];
  const places: Record<string, number> = {
    h: Math.max(start, at - count),
    l: Math.min(end, at + count),
    0: start,
    "^": firstNonBlank(cells, at),
    "|": Math.min(end, start + count - 1),
  };
  const to = places[key];
  return to === undefined ? undefined : { to };
}

function motionToLine({ cells, at }: Sheet, { key, count, column }: Command): Motion | undefined {
  const times = count ?? 1;
  const toLine = (line: number): Motion => ({ to: firstNonBlank(cells, line), takes: "lines" });
  if (key === "G" && count === undefined) return toLine(cells.length);
  if (key === "G" || key === "gg") return toLine(lineBelow(cells, 0, times - 1));
  const distance = { j: times, "+": times, k: -times, "-": -times, _: times - 1, $: times - 1 }[key];
  if (distance === undefined) return undefined;
  const [start, line] = [lineStart(cells, at), lineBelow(cells, at, distance)];
  if (line === start && distance !== 0) return undefined;
  if (key === "$") return { to: lineEnd(cells, line) };
  if (key !== "j" && key !== "k") return toLine(line);
  return { to: Math.min(lineEnd(cells, line), line + (column ?? at - start)), takes: "lines" };
}

function searchMotion(sheet: Sheet, command: Command): Motion | undefined {
  const { key } = command;
  if (/^[ftFT]$/.test(key)) return findInLine(sheet, command);
  if (key === "/" || key === "?") return findText(sheet, command);
  const to = key === "%" ? matchingBracket(sheet) : undefined;
  return to === undefined ? undefined : { to, takes: "end" };
}

function findInLine(
  { cells, at }: Sheet,
  { key, count = 1, argument, isAgain }: Command,
): Motion | undefined {
  const step = key === "f" || key === "t" ? 1 : -1;
  const gap = key === "t" || key === "T" ? step : 0;
  // A repeated `t` would otherwise find the character that it stopped before.
  let to = isAgain && count === 1 && cells[at + step] !== "\n" ? at + gap : at;
  if (cells[at] === "\n") return undefined;
  for (let left = count; left > 0; left--) {
    to = skip(cells, to + step, step, (index) => cells[index] !== argument && cells[index] !== "\n");
    if (cells[to] !== argument) return undefined;
  }
  return { to: to - gap, takes: step > 0 ? "end" : undefined };
}

/** For the text as it is typed, going round the ends. Case counts if it has a capital. */
function findText({ cells, at }: Sheet, { key, count = 1, argument = "" }: Command): Motion | undefined {
  const wanted = cellsOf(argument);
  const folded = argument === argument.toLowerCase() ? cells.map((cell) => cell.toLowerCase()) : cells;
  const hits = [...folded.keys()].filter((start) => wanted.every((cell, i) => folded[start + i] === cell));
  if (wanted.length === 0 || hits.length === 0) return undefined;
  const passed = hits.filter((hit) => (key === "/" ? hit <= at : hit < at)).length;
  const to = hits.at((key === "/" ? passed + count - 1 : passed - count) % hits.length);
  return to === undefined ? undefined : { to };
}

/** The last cell, in that direction, of the run that `at` is in. */
function endOfRun(cells: Cells, at: number, step: number, isBig: boolean): number {
  const kind = kindOf(cells[at], isBig);
  return kind === "space"
    ? at
    : skip(cells, at, step, (index) => kindOf(cells[index], isBig) === kind) - step;
}

/** An empty line counts as a word. */
function pastSpace(cells: Cells, at: number, step: number): number {
  return skip(
    cells,
    at,
    step,
    (index) => kindOf(cells[index], true) === "space" && !isEmptyLine(cells, index),
  );
}

function nextWord(cells: Cells, at: number, isBig: boolean): number {
  return Math.min(cells.length, pastSpace(cells, endOfRun(cells, at, 1, isBig) + 1, 1));
}

function previousWord(cells: Cells, at: number, isBig: boolean): number {
  return endOfRun(cells, Math.max(0, pastSpace(cells, at - 1, -1)), -1, isBig);
}

function wordEnd(cells: Cells, at: number, isBig: boolean): number {
  const start = skip(cells, at + 1, 1, (index) => kindOf(cells[index], isBig) === "space");
  return Math.min(cells.length, endOfRun(cells, start, 1, isBig));
}

function previousWordEnd(cells: Cells, at: number, isBig: boolean): number {
  return Math.max(0, pastSpace(cells, endOfRun(cells, at, -1, isBig) - 1, -1));
}

function nextParagraph(cells: Cells, at: number): number {
  const text = skip(cells, at, 1, (index) => isEmptyLine(cells, index));
  return skip(cells, text, 1, (index) => !isEmptyLine(cells, index));
}

function previousParagraph(cells: Cells, at: number): number {
  const text = skip(cells, Math.min(at, cells.length - 1), -1, (index) => isEmptyLine(cells, index));
  return Math.max(
    0,
    skip(cells, text, -1, (index) => !isEmptyLine(cells, index)),
  );
}
