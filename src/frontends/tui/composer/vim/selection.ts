// What a command does to the selection of Vim's visual modes.
import { cellsOf, lineEnd, type Range, type Sheet, wholeLines } from "./cells.ts";
import { joined, replaced } from "./changes.ts";
import { type Command, OPERATORS } from "./commands.ts";
import type { Editing } from "./editing.ts";

/** The operators that go by other keys here. */
const OPERATOR_KEYS = new Map(
  Object.entries({ x: "d", s: "c", u: "gu", U: "gU", "~": "g~", X: "d", D: "d", C: "c", S: "c", Y: "y" }),
);
const TAKES_LINES = /^[XDCSY<>]$/;

export interface Selection {
  /** The end that stays while the cursor moves. */
  readonly anchor: number;
  readonly isLines: boolean;
}

export function selected({ cells, at }: Sheet, { anchor, isLines }: Selection): Range {
  const [first, last] = [Math.min(anchor, at), Math.min(cells.length, Math.max(anchor, at))];
  return isLines ? wholeLines(cells, first, last) : { start: first, end: Math.min(cells.length, last + 1) };
}

/** Returns whether the command was one that acts on a selection. */
export function changeSelection(editing: Editing, command: Command, selection: Selection): boolean {
  const { key, argument = "" } = command;
  const { cells } = editing.sheet;
  const range = selected(editing.sheet, {
    ...selection,
    isLines: selection.isLines || TAKES_LINES.test(key),
  });
  const { start, end } = range;
  const last = range.isLines ? end : end - 1;
  const sheet = { cells, at: start };
  const chosen = cells.slice(start, end);
  const operator = OPERATOR_KEYS.get(key) ?? key;
  if (OPERATORS.includes(operator)) editing.apply(sheet, sameExtent(operator, chosen, range), range);
  else if (key === "J")
    editing.sheet = joined(sheet, lineEnd(cells, Math.max(last, lineEnd(cells, start) + 1)));
  else if (key === "r") editing.sheet = replaced(cells, start, end, overwritten(chosen, argument));
  else if (key === "p" || key === "P") {
    const { text } = editing.register;
    const at = range.isLines ? start : start + Math.max(0, cellsOf(text).length - 1);
    editing.sheet = replaced(cells, start, end, text, at);
  } else return false;
  return true;
}

function overwritten(cells: readonly string[], character: string): string {
  return cells.map((cell) => (cell === "\n" ? cell : character)).join("");
}

/** What `.` repeats: the operator on as many lines, or as many characters. */
function sameExtent(operator: string, cells: readonly string[], { isLines }: Range): Command {
  if (!isLines) return { operator, key: "l", count: cells.length };
  return { operator, key: "_", count: cells.filter((cell) => cell === "\n").length + 1 };
}
