// Which lines two texts share, in time that grows with their length and not with the square of their edits.
import { diffArrays } from "diff/lib/diff/array.js";

/** Lines that share a fate. */
export interface Run {
  readonly mark: " " | "-" | "+";
  readonly lines: readonly string[];
}

/** A line that each text holds once, by its index in each. */
interface Landmark {
  readonly before: number;
  readonly after: number;
}

/** Up to here, the texts get their shortest diff. */
const FEW_EDITS = 64;
/** That takes up to (lines × edits) steps. Past either bound, a changed part is shown as replaced. */
const MAX_EDITS = 1000;
const MAX_STEPS = 20_000_000;

export function diffLines(before: string[], after: string[]): Run[] {
  return shortestDiff(before, after, FEW_EDITS) ?? diffBetweenLandmarks(before, after);
}

function shortestDiff(before: string[], after: string[], maxEditLength: number): Run[] | undefined {
  const mayShareLines = before.length * after.length > 1;
  if (!mayShareLines) return replaced(before, after);
  return diffArrays(before, after, { maxEditLength })?.map(({ added, removed, value }) => {
    if (added) return { mark: "+", lines: value };
    return { mark: removed ? "-" : " ", lines: value };
  });
}

function replaced(before: string[], after: string[]): Run[] {
  return [
    { mark: "-", lines: before },
    { mark: "+", lines: after },
  ];
}

/** The patience diff: landmarks that kept their order cut the texts into parts, each with few edits. */
function diffBetweenLandmarks(before: string[], after: string[]): Run[] {
  // No part gets more steps for each line than the whole may take.
  const maxEdits = Math.min(MAX_EDITS, Math.ceil(MAX_STEPS / (before.length + after.length)));
  const end = { before: before.length, after: after.length };
  const runs: Run[] = [];
  let last: Landmark = { before: -1, after: -1 };
  let sharedFrom = 0;
  for (const next of [...longestInOrder(landmarksOf(before, after)), end]) {
    const isAdjacent = next.before === last.before + 1 && next.after === last.after + 1;
    if (!isAdjacent || next === end) {
      runs.push({ mark: " ", lines: before.slice(sharedFrom, last.before + 1) });
      const parts = [
        before.slice(last.before + 1, next.before),
        after.slice(last.after + 1, next.after),
      ] as const;
      for (const run of diffPart(...parts, maxEdits)) runs.push(run);
      sharedFrom = next.before;
    }
    last = next;
  }
  return runs;
}

function diffPart(before: string[], after: string[], maxEdits: number): Run[] {
  // Such as a blank line between two landmarks.
  if (before.length === 1 && after.length === 1 && before[0] === after[0])
    return [{ mark: " ", lines: before }];
  return shortestDiff(before, after, maxEdits) ?? replaced(before, after);
}

/** In the order of `before`. */
function landmarksOf(before: readonly string[], after: readonly string[]): Landmark[] {
  const inAfter = soleIndexes(after);
  const landmarks: Landmark[] = [];
  for (const [line, index] of soleIndexes(before)) {
    const other = inAfter.get(line);
    if (index !== undefined && other !== undefined) landmarks.push({ before: index, after: other });
  }
  return landmarks;
}

/** A line that is repeated has no index. */
function soleIndexes(lines: readonly string[]): Map<string, number | undefined> {
  const indexes = new Map<string, number | undefined>();
  for (const [index, line] of lines.entries()) indexes.set(line, indexes.has(line) ? undefined : index);
  return indexes;
}

interface Chain {
  readonly last: Landmark;
  readonly earlier: Chain | undefined;
}

/** The most landmarks that are in the same order in both texts. */
function longestInOrder(landmarks: readonly Landmark[]): Landmark[] {
  // For each length, the chain that ends earliest.
  const chains: Chain[] = [];
  for (const last of landmarks) {
    let [low, high] = [0, chains.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((chains[middle]?.last.after ?? 0) < last.after) low = middle + 1;
      else high = middle;
    }
    chains[low] = { last, earlier: chains[low - 1] };
  }
  const longest: Landmark[] = [];
  for (let chain = chains.at(-1); chain; chain = chain.earlier) longest.push(chain.last);
  return longest.reverse();
}
