import type { Hunk, HunkLine } from "./hunk.ts";
import { END_OF_FILE, type PatchReader } from "./patch-reader.ts";

export const NO_NEWLINE_NOTE = "\\ No newline at end of file";

const RANGE_HEADER = /^@@ *-\d+(,\d+)? \+\d+(,\d+)? *(@@|$)/;
const LINE_KINDS: Readonly<Record<string, HunkLine["kind"]>> = { " ": "context", "-": "remove", "+": "add" };
const LINE_ADVICE = "Start each line of a hunk with ' ' (unchanged), '-' (removed) or '+' (added).";

/** Reads the hunks of one file, up to the next `***` header. */
export function parseHunks(reader: PatchReader): Hunk[] {
  skipUnifiedFileNames(reader);
  const hunks: Hunk[] = [];
  while (!atHeader(reader)) {
    const hunk = parseHunk(reader);
    if (hunk) hunks.push(hunk);
  }
  return hunks;
}

function atHeader(reader: PatchReader): boolean {
  const line = reader.peek();
  return line === undefined || (line.startsWith("***") && line.trimEnd() !== END_OF_FILE);
}

function skipUnifiedFileNames(reader: PatchReader): void {
  if (["--- ", "+++ ", "@@"].every((prefix, ahead) => reader.peek(ahead)?.startsWith(prefix))) reader.skip(2);
}

function parseHunk(reader: PatchReader): Hunk | undefined {
  const lineNumber = reader.lineNumber;
  const hasRange = RANGE_HEADER.test(reader.peek() ?? "");
  const anchors = parseAnchors(reader);
  const body = parseBody(reader);
  const atEndOfFile = reader.peek()?.trimEnd() === END_OF_FILE;
  if (atEndOfFile) {
    reader.skip();
    reader.skipBlankLines();
  }

  if (body.lines.length === 0) {
    if (anchors.length === 0) return undefined;
    throw reader.error(`This hunk has no lines. ${LINE_ADVICE}`, lineNumber);
  }
  // Models miscount, so ranges are ignored. Appending these lines would put them in the wrong place.
  if (hasRange && anchors.length === 0 && !atEndOfFile && body.lines.every(isAddition)) {
    const advice = "Add unchanged lines around the new ones, or use a bare '@@' to append.";
    throw reader.error(`Line numbers do not place a hunk. ${advice}`, lineNumber);
  }
  return { anchors, atEndOfFile, ...body };
}

function parseAnchors(reader: PatchReader): string[] {
  const anchors: string[] = [];
  for (let line = reader.peek(); line?.startsWith("@@"); line = reader.peek()) {
    const anchor = anchorText(line);
    if (anchor.trim() !== "") anchors.push(anchor);
    reader.skip();
  }
  return anchors;
}

function anchorText(line: string): string {
  // What follows a range is a heading that diff tools cut short, not a line of the file.
  if (RANGE_HEADER.test(line) || line === "@@ ... @@") return "";
  const isClosed = line.endsWith(" @@") && !line.startsWith("@@ @@ ");
  return (isClosed ? line.slice(0, -" @@".length) : line).replace(/^@@ ?/, "");
}

function parseBody(reader: PatchReader): Pick<Hunk, "lines" | "finalNewline"> {
  const lines: HunkLine[] = [];
  let lengthWithoutSpacing = 0;
  let finalNewline: boolean | undefined;
  for (let line = reader.peek(); line !== undefined && !/^(@@|\*\*\*)/.test(line); line = reader.peek()) {
    const kind = line === "" ? "context" : LINE_KINDS[line.charAt(0)];
    if (kind) lines.push({ kind, text: line.slice(1) });
    else if (line.trimEnd() === NO_NEWLINE_NOTE) finalNewline = newlineAfterNote(lines.at(-1));
    else throw reader.unexpected(LINE_ADVICE);
    if (line !== "") lengthWithoutSpacing = lines.length;
    reader.skip();
  }

  // Empty lines after nothing but additions set the hunk apart from the next; they are not its context.
  const written = lines.slice(0, lengthWithoutSpacing);
  return { lines: written.every(isAddition) ? written : lines, finalNewline };
}

/** On a removed line the note asks for a final line end, unless the added line then has the note too. */
function newlineAfterNote(noted: HunkLine | undefined): boolean | undefined {
  return noted === undefined || noted.kind === "context" ? undefined : noted.kind === "remove";
}

function isAddition(line: HunkLine): boolean {
  return line.kind === "add";
}
