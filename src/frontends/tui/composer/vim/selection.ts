// Vim's visual modes.
import { CURSOR, inverse } from "../../style.ts";
import { type Range, type Sheet, wholeLines } from "./cells.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: a style starts with one
const STYLES = /(\x1b\[[\d;]*m)/;

export interface Selection {
  /** The end that stays while the cursor moves. */
  readonly anchor: number;
  readonly isLines: boolean;
}

export function selected({ cells, at }: Sheet, { anchor, isLines }: Selection): Range {
  const [first, last] = [Math.min(anchor, at), Math.min(cells.length, Math.max(anchor, at))];
  return isLines ? wholeLines(cells, first, last) : { start: first, end: Math.min(cells.length, last + 1) };
}

/**
 * Marks the selection in the rows that the text field has drawn. Wrapping adds and drops only spaces,
 * so counting the other characters from the cursor finds its ends.
 */
export function highlighted(rows: readonly string[], sheet: Sheet, selection: Selection): string[] {
  const { start, end } = selected(sheet, selection);
  const inked = (from: number, to: number): number =>
    sheet.cells.slice(from, to).join("").replace(/ |\n/g, "").length;
  // Styled parts are the field's own: its mark, and its notes on hidden rows.
  const split = rows.map((row) => {
    const parts = row.split(STYLES);
    return { own: parts.slice(0, -1).join(""), text: parts.at(-1) ?? "" };
  });
  const [ahead = ""] = split
    .map(({ text }) => text)
    .join("")
    .split(CURSOR);
  const cursor = ahead.replaceAll(" ", "").length;
  const [first, last] = [cursor - inked(start, sheet.at), cursor + inked(sheet.at, end)];
  let seen = 0;
  const marked = (text: string): string =>
    text.replace(/[^ ]+| +/g, (run) => {
      if (run.startsWith(" ")) return seen > first && seen < last ? inverse(run) : run;
      const [from, to] = [Math.max(0, first - seen), Math.max(0, last - seen)];
      seen += run.length;
      return run.slice(0, from) + inverse(run.slice(from, to)) + run.slice(to);
    });
  return split.map(
    ({ own, text }) =>
      own + text.replace(/(?<=^ {0,2})[^ ].*/s, (body) => body.split(CURSOR).map(marked).join(CURSOR)),
  );
}
