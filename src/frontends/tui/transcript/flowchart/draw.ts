// A Mermaid flowchart as boxes and lines.
import { widthOf } from "../../layout.ts";
import { parseFlowchart } from "./parse.ts";
import { type Link, place, reachOf, type Spot } from "./place.ts";

const MAX_ARROWS = 40;

type Put = (row: number, column: number, text: string) => void;

/** Undefined if it cannot be drawn truly, or not within `width`. */
export function drawFlowchart(source: readonly string[], width: number): string[] | undefined {
  const chart = parseFlowchart(source);
  const rows = chart && chart.arrows.length <= MAX_ARROWS ? place(chart) : undefined;
  if (!rows) return undefined;
  const left = Math.min(...rows.flat().map((spot) => spot.centre - reachOf(spot)));
  if (rows.flat().some((spot) => spot.centre + reachOf(spot) - left >= width)) return undefined;

  const lines: string[] = [];
  for (const spots of rows) {
    const links = spots.flatMap(({ below }) => below);
    const bends = inOrder(links.filter(({ top, bottom }) => top !== bottom));
    if (!bends) return undefined;
    lines.push(...painted(left, (put) => drawSpots(spots, put)));
    lines.push(...painted(left, (put) => drawLinks(links, bends, put)));
  }
  return lines;
}

function painted(left: number, draw: (put: Put) => void): string[] {
  const grid: string[][] = [];
  draw((row, column, text) => {
    const cells = grid[row] ?? [];
    grid[row] = cells;
    const at = column - left;
    const crosses = (text === "│" && cells[at] === "─") || (text === "─" && cells[at] === "│");
    // A text stands in its first cell, whatever its characters' widths.
    for (let offset = 1; offset < widthOf(text); offset++) cells[at + offset] = "";
    cells[at] = crosses ? "┼" : text;
  });
  return Array.from(grid, (cells) => Array.from(cells ?? [], (cell) => cell ?? " ").join(""));
}

function drawSpots(spots: readonly Spot[], put: Put): void {
  const middle = spots.some(({ isBox }) => isBox) ? 1 : 0;
  for (const spot of spots) {
    const { text, centre } = spot;
    if (spot.isBox) drawBox(spot, put);
    else down(centre, 0, 2 * middle, put);
    if (text !== "") put(middle, centre - Math.floor(widthOf(text) / 2), text);
  }
}

function drawBox(spot: Spot, put: Put): void {
  const [first, last] = [spot.centre - reachOf(spot), spot.centre + reachOf(spot)];
  across(0, first, last, "┌┐", put);
  across(2, first, last, "└┘", put);
  for (const side of [first, last]) put(1, side, "│");
  for (const { top, head } of spot.below) if (head !== "up") put(2, top, "┬");
}

/** Links that bend share a row where they do not touch. */
function drawLinks(links: readonly Link[], bends: readonly Link[], put: Put): void {
  const start = Number(links.some(({ head }) => head === "up"));
  const turns = new Map<Link, number>();
  for (const link of bends) {
    const taken = [...turns].filter(([other]) => overlap(link, other)).map(([, row]) => row + 1);
    turns.set(link, Math.max(start, ...taken));
  }
  const end = Math.max(start, ...[...turns.values()].map((row) => row + 1));
  for (const link of links) drawLink(link, turns.get(link) ?? -1, end, put);
}

/** `turn` is the row in which it bends, or -1. */
function drawLink({ top, bottom, head }: Link, turn: number, end: number, put: Put): void {
  down(top, 0, turn - 1, put);
  down(bottom, turn + 1, end, put);
  if (top < bottom) across(turn, top, bottom, "└┐", put);
  if (top > bottom) across(turn, bottom, top, "┌┘", put);
  if (head === "up") put(0, top, "▲");
  if (head === "down") put(end, bottom, "▼");
}

function down(column: number, first: number, last: number, put: Put): void {
  for (let row = first; row <= last; row++) put(row, column, "│");
}

function across(row: number, first: number, last: number, corners: string, put: Put): void {
  for (let column = first + 1; column < last; column++) put(row, column, "─");
  put(row, first, corners.charAt(0));
  put(row, last, corners.charAt(1));
}

function overlap(a: Link, b: Link): boolean {
  const isBefore = (one: Link, other: Link): boolean =>
    Math.max(one.top, one.bottom) < Math.min(other.top, other.bottom);
  return !isBefore(a, b) && !isBefore(b, a);
}

/** A line must have left its column before another comes down in it. Undefined if each waits for another. */
function inOrder(bends: readonly Link[]): Link[] | undefined {
  // The line that starts furthest along its way turns first, and so is not crossed.
  const progress = ({ top, bottom }: Link): number => (bottom > top ? top : -top);
  const waiting = bends.toSorted((a, b) => progress(b) - progress(a));
  const ordered: Link[] = [];
  while (waiting.length > 0) {
    const next = waiting.findIndex(({ bottom }) => !waiting.some(({ top }) => top === bottom));
    if (next < 0) return undefined;
    ordered.push(...waiting.splice(next, 1));
  }
  return ordered;
}
