import { loosen } from "./line-search.ts";

const MAX_SHOWN_LINES = 20;
const MAX_LINE_CHARACTERS = 240;
const MARGIN = 2;

/** Shows the numbered part of a file that is most like `expected`. Among equals, one from the line `from` on. */
export function describeClosestLines(
  lines: readonly string[],
  expected: readonly string[],
  from: number,
): string {
  if (lines.length === 0) return "The file is empty.";
  const start = closestStart(lines, expected, from);
  if (start === undefined) return "Nothing in the file is like that.";

  const differsAt = start + expected.findIndex((line, offset) => !isAlike(line, lines[start + offset]));
  const first = Math.max(0, start - MARGIN, Math.min(differsAt, lines.length) - MAX_SHOWN_LINES / 2);
  const end = Math.min(start + expected.length + MARGIN, first + MAX_SHOWN_LINES);
  const shown = lines.slice(first, end).map((line, offset) => `${first + offset + 1}| ${clipLine(line)}`);
  const note = lines[differsAt] === undefined ? "" : ` (line ${differsAt + 1} is the first that differs)`;
  return `The closest lines in the file${note}:\n${shown.join("\n")}`;
}

export function clipLine(line: string): string {
  if (line.length <= MAX_LINE_CHARACTERS) return line;
  // Half of a surrogate pair would make the message invalid Unicode.
  return `${line.slice(0, MAX_LINE_CHARACTERS).replace(/[\ud800-\udbff]$/, "")}…`;
}

function isAlike(expected: string, actual: string | undefined): boolean {
  return actual !== undefined && loosen(expected) === loosen(actual);
}

/** Each fragment that the file shares with the expected lines votes for a start. Rare fragments count for more. */
function closestStart(
  lines: readonly string[],
  expected: readonly string[],
  from: number,
): number | undefined {
  const votes = new Map<number, number>();
  for (const { offset, foundAt } of sharedFragments(lines, expected)) {
    const weight = Math.log(1 + lines.length / foundAt.length);
    for (const index of foundAt) votes.set(index - offset, (votes.get(index - offset) ?? 0) + weight);
  }

  let best: number | undefined;
  let mostVotes = 0;
  for (const [start, count] of votes) {
    const winsTie = count === mostVotes && start >= from && (best ?? 0) < from;
    if (count <= mostVotes && !winsTie) continue;
    best = start;
    mostVotes = count;
  }
  return best;
}

interface Fragment {
  /** The first expected line that holds it. */
  readonly offset: number;
  /** The lines of the file that hold it. */
  readonly foundAt: number[];
}

function sharedFragments(lines: readonly string[], expected: readonly string[]): Iterable<Fragment> {
  const fragments = new Map<string, Fragment>();
  for (const [offset, line] of expected.entries()) {
    forEachTrigram(line, (trigram) => {
      if (!fragments.has(trigram)) fragments.set(trigram, { offset, foundAt: [] });
    });
  }
  for (const [index, line] of lines.entries()) {
    forEachTrigram(line, (trigram) => {
      const foundAt = fragments.get(trigram)?.foundAt;
      if (foundAt && foundAt.at(-1) !== index) foundAt.push(index);
    });
  }
  return fragments.values();
}

function forEachTrigram(line: string, visit: (trigram: string) => void): void {
  const padded = ` ${loosen(line).slice(0, MAX_LINE_CHARACTERS).toLowerCase()} `;
  for (let index = 0; index + 3 <= padded.length; index++) visit(padded.slice(index, index + 3));
}
