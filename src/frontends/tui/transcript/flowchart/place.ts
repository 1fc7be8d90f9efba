// Arranges a flowchart in rows from the top down. Each arrow gets a line of its own, so none is ambiguous.
import { widthOf } from "../../layout.ts";
import type { Arrow, Flowchart } from "./parse.ts";

const GAP = 2;

/** A node, or a place where an arrow passes through a row, perhaps with its label. */
export interface Spot {
  readonly text: string;
  readonly isBox: boolean;
  readonly above: Link[];
  readonly below: Link[];
  centre: number;
}

/** The part of an arrow between two rows. */
export interface Link {
  readonly lower: Spot;
  readonly head: "up" | "down" | undefined;
  /** The columns at which it leaves the upper row and meets the lower one. */
  top: number;
  bottom: number;
}

interface Downward extends Arrow {
  /** It closes a loop, so `from` and `to` have been swapped. */
  readonly isReversed: boolean;
}

/** The columns that it takes on each side of its centre. */
export function reachOf({ text, isBox, above, below }: Spot): number {
  const half = Math.floor(widthOf(text) / 2);
  return isBox ? Math.max(half + 2, above.length, below.length) : half;
}

export function place({ nodes, arrows }: Flowchart): Spot[][] | undefined {
  if (arrows.some(({ from, to }) => from === to)) return undefined;
  const downward = withoutLoops(arrows);
  const rankOf = ranking(downward);
  const rows: Spot[][] = [];
  const add = (rank: number, text: string, isBox: boolean): Spot => {
    const spot = { text, isBox, above: [], below: [], centre: 0 };
    rows[rank] = [...(rows[rank] ?? []), spot];
    return spot;
  };
  const boxes = new Map([...nodes].map(([id, text]) => [id, add(rankOf(id), text, true)]));
  for (const arrow of downward) {
    const first = rankOf(arrow.from) + 1;
    const passes = Array.from({ length: rankOf(arrow.to) - first }, (_, step) =>
      add(first + step, step === 0 ? arrow.label : "", false),
    );
    connect([boxes.get(arrow.from), ...passes, boxes.get(arrow.to)], arrow);
  }
  rows.forEach((row, rank) => void arrange(row, rows[rank - 1] ?? []));
  return rows;
}

function withoutLoops(arrows: readonly Arrow[]): Downward[] {
  const kept: Downward[] = [];
  for (const arrow of arrows) {
    const reached = new Set([arrow.to]);
    for (const id of reached) for (const { from, to } of kept) if (from === id) reached.add(to);
    const isReversed = reached.has(arrow.from);
    kept.push({ ...arrow, isReversed, ...(isReversed && { from: arrow.to, to: arrow.from }) });
  }
  return kept;
}

/** A node lies below all that lead to it, and a label takes a row. */
function ranking(arrows: readonly Arrow[]): (id: string) => number {
  const ranks = new Map<string, number>();
  const rankOf = (id: string): number => {
    const incoming = arrows.filter(({ to }) => to === id);
    const rank =
      ranks.get(id) ?? Math.max(0, ...incoming.map(({ from, label }) => rankOf(from) + (label ? 2 : 1)));
    ranks.set(id, rank);
    return rank;
  };
  return rankOf;
}

function connect(chain: readonly (Spot | undefined)[], { hasHead, isReversed }: Downward): void {
  chain.forEach((upper, index) => {
    const lower = chain[index + 1];
    if (!upper || !lower) return;
    const isTip = hasHead && (isReversed ? upper : lower).isBox;
    const link: Link = { lower, head: isTip ? (isReversed ? "up" : "down") : undefined, top: 0, bottom: 0 };
    upper.below.push(link);
    lower.above.push(link);
  });
}

/** Puts each spot as near as it can below those that lead to it. */
function arrange(row: Spot[], upperRow: readonly Spot[]): void {
  const wished = ({ above }: Spot): number => mean(above.map(({ top }) => top));
  for (const upper of upperRow) for (const link of upper.below) link.top = upper.centre;
  row.sort((a, b) => wished(a) - wished(b));
  for (const { below, centre } of upperRow) {
    below.sort((a, b) => row.indexOf(a.lower) - row.indexOf(b.lower));
    for (const [index, link] of below.entries()) link.top = fanned(centre, index, below.length);
  }

  let edge = Number.NEGATIVE_INFINITY;
  for (const spot of row) {
    spot.centre = Math.max(wished(spot), edge + GAP + reachOf(spot));
    edge = spot.centre + reachOf(spot) + 1;
  }
  const crowding = mean(row.map((spot) => spot.centre - wished(spot)));
  for (const spot of row) {
    spot.centre -= crowding;
    attach(spot);
  }
}

/** Lines come straight down where all of them meet the box. */
function attach(spot: Spot): void {
  const { above, centre, isBox } = spot;
  const isStraight = isBox && above.every(({ top }) => Math.abs(top - centre) < reachOf(spot));
  above.sort((a, b) => a.top - b.top);
  for (const [index, link] of above.entries())
    link.bottom = isStraight ? link.top : fanned(centre, index, above.length);
}

function fanned(centre: number, index: number, count: number): number {
  return centre + 2 * index - (count - 1);
}

function mean(numbers: readonly number[]): number {
  return Math.round(numbers.reduce((sum, each) => sum + each, 0) / Math.max(1, numbers.length));
}
