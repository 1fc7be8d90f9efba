// Fitting styled text into columns.
import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui/dist/utils.js";
import { printable, printableLine } from "../../base/printable.ts";
import { dim } from "./style.ts";

const EXCERPT_LENGTH = 500;

export const widthOf = visibleWidth;

/** All text from outside passes through this or `safeLine` before it is styled. */
export function safe(text: string): string {
  return printable(text).replaceAll("\t", "    ");
}

export function safeLine(text: string): string {
  return printableLine(text).replaceAll("\t", " ");
}

/** The start of a text, on one line and safe to show. */
export function excerpt(text: string): string {
  return safeLine(text.slice(0, EXCERPT_LENGTH).replace(/\s+/g, " "));
}

export function wrap(text: string, width: number): string[] {
  // Two columns hold any character.
  return text.split("\n").flatMap((line) => wrapTextWithAnsi(line, Math.max(2, width)));
}

/** Wraps `text` beside `mark`. */
export function hang(mark: string, text: string, width: number, below?: string): string[] {
  const markWidth = widthOf(mark);
  const indent = below ?? " ".repeat(markWidth);
  return wrap(text, width - markWidth).map((line, index) => (index === 0 ? mark : indent) + line);
}

export function fit(line: string, width: number): string {
  return widthOf(line) <= width ? line : truncateToWidth(line, Math.max(1, width), "…");
}

export function pad(line: string, width: number): string {
  return line + " ".repeat(Math.max(0, width - widthOf(line)));
}

/** `left` gives way, until too little of it would be left. */
export function spread(left: string, right: string, width: number): string {
  const room = width - widthOf(right) - 2;
  if (right === "" || room < Math.min(widthOf(left), 16)) return fit(left, width);
  return `${pad(fit(left, room), room)}  ${right}`;
}

export function dotted(parts: readonly (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(dim(" · "));
}

export function rule(width: number, style = dim): string {
  return style("─".repeat(Math.max(1, width)));
}

/** Rows of a name and its value, with the values in one column. */
export function columns(rows: readonly (readonly [string, string])[], width: number): string[] {
  const nameWidth = Math.max(...rows.map(([name]) => widthOf(name))) + 2;
  if (nameWidth > width / 2) return rows.flatMap(([name, value]) => hang("  ", `${name} ${value}`, width));
  return rows.flatMap(([name, value]) => hang(`  ${pad(name, nameWidth)}`, value, width));
}
