import type { Hunk } from "./hunk.ts";
import { PatchError } from "./patch-error.ts";
import { type Placement, placeHunks } from "./place-hunks.ts";
import { type LineEdit, TextFile } from "./text-file.ts";

const MAX_FILE_MIB = 64;

/** Removes the `-` lines of a file of up to 64 MiB and inserts the `+` lines. Every other byte stays. */
export function applyHunks(original: Buffer, hunks: readonly Hunk[], pathForMessages: string): Buffer {
  if (hunks.length === 0) return original;
  if (original.length > MAX_FILE_MIB * 2 ** 20) {
    throw new PatchError(
      `Failed to update ${pathForMessages}: it is larger than ${MAX_FILE_MIB} MiB. Edit it with a command.`,
    );
  }
  const file = new TextFile(original);
  const placements = placeHunks(file, hunks, pathForMessages);
  const edits = placements.flatMap(toEdits);
  if (file.hasInvalidBytes) refuseLostBytes(file, edits, pathForMessages);

  const last = placements.at(-1);
  const requestedNewline = last?.end === file.lines.length ? last.hunk.finalNewline : undefined;
  return file.rewrite(edits, requestedNewline ?? file.hasFinalNewline);
}

/** One edit for each run of `-` and `+` lines, so that context is never rewritten. */
function toEdits({ lines, start }: Placement): LineEdit[] {
  const edits: LineEdit[] = [];
  let index = start;
  for (const { kind, text } of lines) {
    if (kind === "context") {
      index++;
      continue;
    }
    let edit = edits.at(-1);
    if (edit?.end !== index) {
      edit = { start: index, end: index, added: [] };
      edits.push(edit);
    }
    if (kind === "add") edit.added.push(text);
    else edit.end = ++index;
  }
  return edits;
}

/** A model that rewrites a line copies the U+FFFD that it saw, which would destroy the letter behind it. */
function refuseLostBytes(file: TextFile, edits: readonly LineEdit[], path: string): void {
  for (const { start, end, added } of edits) {
    if (!added.some((line) => line.includes("\ufffd"))) continue;
    for (let index = start; index < end; index++) {
      if (file.latin1Line(index) === file.lines[index]) continue;
      throw new PatchError(
        `Failed to update ${path}: line ${index + 1} has bytes that are not UTF-8, and the new line would ` +
          "overwrite them with \ufffd. If the file is Latin-1, write the real letters; if not, edit it with a command.",
      );
    }
  }
}
