// The rows of a list of answers.
import type { Action } from "../keys/actions.ts";
import { fit, hang, pad, spread, widthOf } from "../layout.ts";
import { cyan, dim, plain } from "../style.ts";

export const MAX_LISTED = 10;
const WIDEST_ROW = 110;

/** Its text is already safe to show. */
export interface Option<Value> {
  readonly label: string;
  readonly detail?: string;
  readonly value: Value;
  /** A letter that picks it. */
  readonly key?: string;
  /** In place of `key`, an action whose keys pick it. */
  readonly action?: Action;
}

export interface Listing {
  readonly options: readonly Option<unknown>[];
  /** -1 for none. */
  readonly selected: number;
  readonly width: number;
  readonly room: number;
}

/** The first row of a window of `size` rows that has `selected` in it. */
export function windowStart(selected: number, count: number, size: number): number {
  return Math.max(0, Math.min(selected - Math.floor(size / 2), count - size));
}

/** Labels wrap, since one may say exactly what it grants. */
export function numberedRows({ options, selected, width, room }: Listing): string[] {
  const digits = String(options.length).length;
  const labelWidth = Math.max(...options.map(({ label, key }) => widthOf(withKey(label, key)))) + 2;
  const rows = options.map(({ label, detail, key }, index) => {
    const isSelected = index === selected;
    const mark = `${isSelected ? cyan("›") : " "} ${dim(String(index + 1).padStart(digits))} `;
    const styled = withKey((isSelected ? cyan : plain)(label), key);
    if (detail && labelWidth < width / 2) return hang(mark + pad(styled, labelWidth), dim(detail), width);
    return hang(mark, detail ? `${styled}  ${dim(detail)}` : styled, width);
  });
  const firstRow = rows.slice(0, Math.max(0, selected)).flat().length;
  const lines = rows.flat();
  const size = Math.max(3, room);
  return lines.slice(windowStart(firstRow, lines.length, size)).slice(0, size);
}

function withKey(label: string, key: string | undefined): string {
  return key ? label + dim(` (${key})`) : label;
}

export function foundRows({ options, selected, width, room }: Listing): string[] {
  const size = Math.max(1, Math.min(MAX_LISTED, room));
  const count = options.length;
  if (count === 0) return [dim("  Nothing matches")];
  const first = windowStart(selected, count, size);
  const rows = options.slice(first, first + size).map(({ label, detail = "" }, index) => {
    const text = first + index === selected ? cyan(`› ${label}`) : `  ${label}`;
    return spread(text, dim(fit(detail, Math.floor(width / 2))), Math.min(width, WIDEST_ROW));
  });
  return count > size ? [...rows, dim(`  ${selected + 1} of ${count}`)] : rows;
}
