// Marks the selection in the rows that the text field has drawn.
// Wrapping adds and drops only spaces, so counting the other characters from the cursor finds its ends.
import { CURSOR, inverse } from "../../style.ts";
import type { Sheet } from "./cells.ts";
import { type Selection, selected } from "./selection.ts";

/** What is not the draft: the field's styled mark or note, and the indent. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: a style starts with one
const MARGIN = /^(.*\x1b\[[\d;]*m)? */s;

export function highlighted(rows: readonly string[], sheet: Sheet, selection: Selection): string[] {
  const { start, end } = selected(sheet, selection);
  const bodies = rows.map((row) => row.replace(MARGIN, ""));
  const cursor = inkIn(bodies.join("").split(CURSOR).slice(0, 1));
  const first = cursor - inkIn(sheet.cells.slice(start, sheet.at));
  const last = cursor + inkIn(sheet.cells.slice(sheet.at, end));
  let seen = 0;
  const markRun = (run: string): string => {
    if (run.startsWith(" ")) return seen > first && seen < last ? inverse(run) : run;
    const [from, to] = [Math.max(0, first - seen), Math.max(0, last - seen)];
    seen += run.length;
    return run.slice(0, from) + inverse(run.slice(from, to)) + run.slice(to);
  };
  return rows.map((row, index) => {
    const body = bodies[index] ?? "";
    const parts = body.split(CURSOR).map((part) => part.replace(/[^ ]+| +/g, markRun));
    return row.slice(0, row.length - body.length) + parts.join(CURSOR);
  });
}

function inkIn(texts: readonly string[]): number {
  return texts.join("").replace(/[ \n]/g, "").length;
}
