import { fit, hang, rule, safe } from "../layout.ts";
import { bold, dim, red, yellow } from "../style.ts";

/** What is drawn, and not shown as it was written. */
export type Rendering = Readonly<Record<"math" | "mermaid" | "tables" | "lists", boolean>>;

export const ALL_RENDERED: Rendering = { math: true, mermaid: true, tables: true, lists: true };

export interface View {
  readonly width: number;
  readonly cwd: string;
  /** Nothing is left out. */
  readonly isFull: boolean;
  readonly rendering?: Rendering;
}

/** One entry of the transcript. It can be drawn again at any width. */
export type Cell = (view: View) => string[];

export function note(text: string): Cell {
  return ({ width }) => hang(dim("· "), dim(safe(text)), width);
}

/** A command that the user typed, as the heading of its result. */
export function echo(text: string): Cell {
  return ({ width }) => hang(dim("› "), dim(safe(text.trim())), width);
}

export function divider(heading: string): Cell {
  return ({ width }) => [fit(`${dim("──")} ${bold(heading)} ${rule(width - heading.length - 4)}`, width)];
}

export function warning(text: string): Cell {
  return ({ width }) => hang(yellow("! "), safe(text), width);
}

export function failure(text: string): Cell {
  return ({ width }) => hang(red("✗ "), red(safe(text)), width);
}

export function moreLines(count: number): string {
  return dim(`… ${count} more lines (ctrl+t)`);
}
