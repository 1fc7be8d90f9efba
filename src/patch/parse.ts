import type { Hunk } from "./hunk.ts";
import { NO_NEWLINE_NOTE, parseHunks } from "./parse-hunks.ts";
import { PatchError } from "./patch-error.ts";
import { BEGIN_PATCH, END_OF_FILE, END_PATCH, PatchReader } from "./patch-reader.ts";

export type PatchOperation =
  | { readonly type: "add"; readonly path: string; readonly content: string }
  | { readonly type: "delete"; readonly path: string }
  | {
      readonly type: "update";
      readonly path: string;
      readonly moveTo?: string;
      readonly hunks: readonly Hunk[];
    };

const MAX_PATCH_MIB = 8;
export const MAX_PATCH_BYTES = MAX_PATCH_MIB * 2 ** 20;
const ADD = "*** Add File:";
const DELETE = "*** Delete File:";
const UPDATE = "*** Update File:";
const MOVE = "*** Move to:";
const HEADER_ADVICE = `Start each file with '${ADD} PATH', '${UPDATE} PATH' or '${DELETE} PATH'.`;

/** Reads a patch of up to 8 MiB. Paths come back as written: the caller resolves them and checks for repeats. */
export function parsePatch(text: string): PatchOperation[] {
  if (Buffer.byteLength(text) > MAX_PATCH_BYTES) {
    throw new PatchError(
      `invalid patch: It is larger than ${MAX_PATCH_MIB} MiB. Send several smaller patches.`,
    );
  }
  const reader = new PatchReader(text);
  const operations: PatchOperation[] = [];
  for (let line = reader.peek(); line !== undefined; line = reader.peek()) {
    // Markers in the middle come from patches that were sent back to back.
    if (["", BEGIN_PATCH, END_PATCH].includes(line.trim())) reader.skip();
    else operations.push(parseOperation(reader));
  }
  if (operations.length === 0) throw reader.error(`The patch is empty. ${HEADER_ADVICE}`);
  return operations;
}

function parseOperation(reader: PatchReader): PatchOperation {
  const added = takePath(reader, ADD);
  if (added) return { type: "add", path: added, content: parseContent(reader) };
  const deleted = takePath(reader, DELETE);
  if (deleted) return { type: "delete", path: deleted };
  const updated = takePath(reader, UPDATE);
  if (updated) return parseUpdate(reader, updated);
  throw reader.unexpected(HEADER_ADVICE);
}

function takePath(reader: PatchReader, header: string): string | undefined {
  const line = reader.peek()?.trim();
  if (!line?.startsWith(header)) return undefined;
  const path = line.slice(header.length).trim();
  if (path === "" || path.includes("\0")) throw reader.error(`Put a file's path after '${header}'.`);
  reader.skip();
  return path;
}

function parseUpdate(reader: PatchReader, path: string): PatchOperation {
  const headerLineNumber = reader.lineNumber - 1;
  const moveTo = takePath(reader, MOVE);
  const hunks = parseHunks(reader);
  if (moveTo) return { type: "update", path, moveTo, hunks };
  if (hunks.length > 0) return { type: "update", path, hunks };
  throw reader.error(`This update is empty. Follow it with a hunk or '${MOVE} PATH'.`, headerLineNumber);
}

function parseContent(reader: PatchReader): string {
  if (/^@@( -0,0 .*)?$/.test(reader.peek() ?? "")) reader.skip();
  let content = "";
  for (;;) {
    const blankLines = reader.skipBlankLines();
    const line = reader.peek();
    if (!line?.startsWith("+")) break;
    content += `${"\n".repeat(blankLines)}${line.slice(1)}\n`;
    reader.skip();
  }
  if (reader.peek()?.trimEnd() === NO_NEWLINE_NOTE) {
    content = content.slice(0, -1);
    reader.skip();
  }
  if (reader.peek()?.trim() === END_OF_FILE) reader.skip();
  reader.skipBlankLines();
  if (reader.peek()?.trimStart().startsWith("***") === false) {
    throw reader.unexpected("Start each line of a new file with '+'.");
  }
  return content;
}
