import { clipLine, describeClosestLines } from "./closest-lines.ts";
import { expectedLines, type Hunk, type HunkLine } from "./hunk.ts";
import { LineSearch, type Match } from "./line-search.ts";
import { PatchError } from "./patch-error.ts";
import type { TextFile } from "./text-file.ts";

export interface Placement {
  readonly hunk: Hunk;
  /** The hunk's lines, less any blank ones at its end that the file does not have. */
  readonly lines: readonly HunkLine[];
  readonly start: number;
  readonly end: number;
}

interface Fit extends Placement {
  /** Set when only its lines place the hunk, so that a second match would be as good. */
  readonly unanchored?: Match;
}

interface PlacedHunk extends Fit {
  /** The line of its first anchor, or else its own first line. The hunk before it ends by here. */
  readonly top: number;
}

const MAX_ECHOED_LINES = 30;
const MAX_LISTED_CANDIDATES = 10;

/** Decides where each hunk goes, in the order of the file. */
export function placeHunks(file: TextFile, hunks: readonly Hunk[], path: string): Placement[] {
  const placer = new HunkPlacer(file, path);
  const placed: PlacedHunk[] = [];
  const appended: Placement[] = [];
  const end = file.lines.length;
  for (const hunk of hunks) {
    const appends = hunk.anchors.length === 0 && hunk.lines.every((line) => line.kind === "add");
    if (appends) appended.push({ hunk, lines: hunk.lines, start: end, end });
    else placed.push(placer.place(hunk, placed.at(-1)));
  }
  refuseAmbiguity(placed, end, path);
  return [...placed, ...appended];
}

/** Every hunk sits as early as it can. If none can move down and still end before the next, no other layout exists. */
function refuseAmbiguity(placed: readonly PlacedHunk[], lineCount: number, path: string): void {
  let limit = lineCount;
  for (const { lines, top, unanchored } of placed.toReversed()) {
    const starts = unanchored?.startsBefore(limit) ?? [top];
    if (starts.length > 1 && lines.some((line) => line.kind !== "context")) {
      const listed = starts.slice(0, MAX_LISTED_CANDIDATES).map((start) => start + 1);
      const more = starts.length > listed.length ? ` and ${starts.length - listed.length} more` : "";
      throw new PatchError(
        `Found the expected lines more than once in ${path}:\n${echo(expectedLines(lines))}\n\n` +
          `They start at lines ${listed.join(", ")}${more}. Add unchanged lines that tell the places apart, ` +
          "or put a line from above the right one, such as its function's first line, after '@@'.",
      );
    }
    limit = starts.at(-1) ?? top;
  }
}

class HunkPlacer {
  readonly #lines: readonly string[];
  readonly #search: LineSearch;
  readonly #path: string;

  constructor(file: TextFile, path: string) {
    this.#lines = file.lines;
    this.#search = new LineSearch(file, path);
    this.#path = path;
  }

  place(hunk: Hunk, previous: Placement | undefined): PlacedHunk {
    const anchorLines = this.#findAnchors(hunk, previous);
    const lastAnchor = anchorLines.at(-1);
    const from = lastAnchor === undefined ? (previous?.end ?? 0) : lastAnchor + 1;
    let fit = this.#fit(hunk, from);
    // Models often repeat the anchor as the hunk's first line.
    if (!fit && lastAnchor !== undefined) fit = this.#fit(hunk, lastAnchor);
    if (fit) return { ...fit, top: anchorLines[0] ?? fit.start };

    const expected = expectedLines(hunk.lines);
    const passed = lastAnchor === undefined ? "the end of the previous hunk" : "the hunk's '@@' line";
    const advice = this.#explainMiss(expected, from, passed);
    throw new PatchError(`Failed to find expected lines in ${this.#path}:\n${echo(expected)}\n\n${advice}`);
  }

  #findAnchors(hunk: Hunk, previous: Placement | undefined): number[] {
    const found: number[] = [];
    let from = previous?.end ?? 0;
    for (const [depth, anchor] of hunk.anchors.entries()) {
      const match = this.#search.find([anchor], from);
      if (match) {
        found.push(match.start);
        from = match.start + 1;
        continue;
      }
      // A second hunk in one class or function names it again, though the search is already inside it.
      if (found.length === 0 && anchor === previous?.hunk.anchors[depth]) continue;
      const passed = found.length === 0 ? "the end of the previous hunk" : "the previous '@@' line";
      const advice = this.#explainMiss([anchor], from, passed);
      throw new PatchError(`Failed to find context '${clipLine(anchor)}' in ${this.#path}\n\n${advice}`);
    }
    return found;
  }

  #fit(hunk: Hunk, from: number): Fit | undefined {
    if (hunk.lines.every((line) => line.kind === "add")) {
      const start = hunk.atEndOfFile ? this.#lines.length : from;
      return { hunk, lines: hunk.lines, start, end: start };
    }
    const readings = [hunk.lines, withoutTrailingBlanks(hunk.lines)].filter((lines) => lines !== undefined);
    for (const atEnd of hunk.atEndOfFile ? [true, false] : [false]) {
      for (const lines of readings) {
        const fit = this.#match(hunk, lines, from, atEnd);
        if (fit) return fit;
      }
    }
    return undefined;
  }

  #match(hunk: Hunk, lines: readonly HunkLine[], from: number, atEnd: boolean): Fit | undefined {
    const expected = expectedLines(lines);
    if (expected.length === 0) return undefined;
    const match = this.#search.find(
      expected,
      atEnd ? Math.max(from, this.#lines.length - expected.length) : from,
    );
    if (!match) return undefined;
    const unanchored = hunk.anchors.length === 0 ? match : undefined;
    return { hunk, lines, start: match.start, end: match.start + expected.length, unanchored };
  }

  #explainMiss(expected: readonly string[], from: number, passed: string): string {
    const earlier = from > 0 ? this.#search.find(expected, 0) : undefined;
    if (earlier) {
      return (
        `The file has that at line ${earlier.start + 1}, but the search starts after ${passed} (line ${from}). ` +
        "Put hunks and their '@@' lines in the order of the file, and merge hunks that share lines."
      );
    }
    const closest = describeClosestLines(this.#lines, expected, from);
    return `${closest}\nCopy whole lines exactly as the file has them now.`;
  }
}

/** Models end a hunk with blank lines to set it apart, or take the file's last line end for one more line. */
function withoutTrailingBlanks(lines: readonly HunkLine[]): readonly HunkLine[] | undefined {
  const length = lines.findLastIndex((line) => line.kind !== "context" || line.text !== "") + 1;
  if (length < lines.length) return lines.slice(0, length);

  const index = lines.findLastIndex((line) => line.kind !== "add");
  const last = lines[index];
  if (last?.text !== "") return undefined;
  return last.kind === "remove" ? lines.toSpliced(index, 1) : lines.with(index, { kind: "add", text: "" });
}

function echo(lines: readonly string[]): string {
  const shown = lines.slice(0, MAX_ECHOED_LINES).map(clipLine);
  if (lines.length > shown.length) shown.push(`[and ${lines.length - shown.length} more]`);
  return shown.join("\n");
}
