// What Vim's operators and its other changes make of a draft.
import {
  type Cells,
  cellsOf,
  firstNonBlank,
  isBlank,
  lineBelow,
  lineEnd,
  lineStart,
  type Range,
  type Sheet,
  skip,
  wholeLines,
} from "./cells.ts";
import type { Command } from "./commands.ts";
import { motionOf } from "./motions.ts";
import { objectOf } from "./objects.ts";

const INDENT = "  ";
/** A count must not be able to fill the memory. */
const MAX_REPEATED = 100_000;

export interface Register {
  readonly text: string;
  readonly isLines: boolean;
}

const REWRITES: Readonly<Record<string, (text: string) => string>> = {
  gu: (text) => text.toLowerCase(),
  gU: (text) => text.toUpperCase(),
  "g~": (text) => text.replace(/\p{L}/gu, (c) => (c === c.toLowerCase() ? c.toUpperCase() : c.toLowerCase())),
  ">": (text) => text.replace(/^(?=.)/gm, INDENT),
  "<": (text) => text.replace(/^( {1,2}|\t)/gm, ""),
};

export function replaced(cells: Cells, start: number, end: number, text: string, at = start): Sheet {
  return { cells: [...cells.slice(0, start), ...cellsOf(text), ...cells.slice(end)], at };
}

export function repeated(text: string, count: number): string {
  return text.repeat(Math.min(count, Math.max(1, Math.floor(MAX_REPEATED / Math.max(1, text.length)))));
}

/** What a command's operator works on. */
export function rangeOf(sheet: Sheet, command: Command): Range | undefined {
  if (command.key === "i" || command.key === "a") return objectOf(sheet, command);
  const motion = motionOf(sheet, command);
  if (!motion) return undefined;
  const { cells, at } = sheet;
  const [start, last] = [Math.min(at, motion.to), Math.max(at, motion.to)];
  if (motion.takes === "lines") return wholeLines(cells, start, last);
  const isAtLineEnd = (cells[last] ?? "\n") === "\n";
  const isToLineStart = !motion.takes && command.key !== "$" && last > start && cells[last - 1] === "\n";
  // A motion to the start of a line takes nothing of it, not even the line end before it.
  const end = isToLineStart ? last - 1 : last + Number(motion.takes === "end" && !isAtLineEnd);
  const leavesOnlyBlanks = (cells[skip(cells, end, 1, (index) => isBlank(cells[index]))] ?? "\n") === "\n";
  const deletesLines = command.operator === "d" && end > lineEnd(cells, start) && leavesOnlyBlanks;
  const isLines = (isToLineStart || deletesLines) && start <= firstNonBlank(cells, start);
  return isLines ? wholeLines(cells, start, end) : { start, end };
}

export function operate({ cells, at }: Sheet, operator: string, range: Range): Sheet {
  const isShift = operator === "<" || operator === ">";
  const { start, end, isLines } = isShift
    ? wholeLines(cells, range.start, Math.max(range.start, range.end - Number(!range.isLines)))
    : range;
  const rewrite = REWRITES[operator];
  if (operator === "y") return { cells, at };
  if (rewrite) {
    const sheet = replaced(cells, start, end, rewrite(cells.slice(start, end).join("")), at);
    return isShift ? atFirstNonBlank(sheet, start) : sheet;
  }
  if (!isLines || operator === "c") return replaced(cells, start, end, "");
  const first = end < cells.length ? start : Math.max(0, start - 1);
  return atFirstNonBlank(replaced(cells, first, end + 1, ""), first);
}

function atFirstNonBlank({ cells }: Sheet, line: number): Sheet {
  return { cells, at: firstNonBlank(cells, line) };
}

export function put(
  { cells, at }: Sheet,
  { text, isLines }: Register,
  isAfter: boolean,
  count: number,
): Sheet {
  if (isLines) {
    const place = isAfter ? lineEnd(cells, at) : lineStart(cells, at);
    const lines = repeated(isAfter ? `\n${text}` : `${text}\n`, count);
    return atFirstNonBlank(replaced(cells, place, place, lines), place + Number(isAfter));
  }
  const place = isAfter ? Math.min(at + 1, lineEnd(cells, at)) : at;
  const sheet = replaced(cells, place, place, repeated(text, count));
  return text.includes("\n")
    ? sheet
    : { ...sheet, at: Math.max(at, place + sheet.cells.length - cells.length - 1) };
}

/** The changes that need no operator and no register. Undefined for any other command. */
export function changeInPlace(sheet: Sheet, { key, count = 1, argument = "" }: Command): Sheet | undefined {
  const { cells, at } = sheet;
  const end = Math.min(at + count, lineEnd(cells, at));
  if (key === "J") return joined(sheet, lineEnd(cells, lineBelow(cells, at, Math.max(1, count - 1))));
  if (key === "~") return { ...operate(sheet, "g~", { start: at, end }), at: end };
  if (key !== "r" || end < at + count) return undefined;
  return replaced(cells, at, end, argument.repeat(count), end - 1);
}

/** Makes one line of those from the cursor's to the one that ends at `end`. */
export function joined({ cells, at }: Sheet, end: number): Sheet {
  const start = lineStart(cells, at);
  const [first = "", ...others] = cells.slice(start, end).join("").split("\n");
  let text = first;
  let seam = cells.slice(start, at).join("");
  for (const line of others.map((other) => other.trimStart())) {
    seam = text;
    text += /\S$/.test(text) && /^[^)]/.test(line) ? ` ${line}` : line;
  }
  return replaced(cells, start, end, text, start + cellsOf(seam).length);
}

/** Where a command that starts insert mode puts the cursor. Undefined for any other. */
export function insertion({ cells, at }: Sheet, key: string): Sheet | undefined {
  const [start, end] = [lineStart(cells, at), lineEnd(cells, at)];
  if (key === "o") return replaced(cells, end, end, "\n", end + 1);
  if (key === "O") return replaced(cells, start, start, "\n");
  const place = { i: at, R: at, a: Math.min(at + 1, end), A: end, I: firstNonBlank(cells, at) }[key];
  return place === undefined ? undefined : { cells, at: place };
}
