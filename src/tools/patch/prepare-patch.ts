// Turns a patch into the edits that it stands for, checking all of it before anything is written.
import { dirname, relative, resolve } from "node:path";
import type { FileEdit } from "../../environment/environment.ts";
import { applyHunks } from "../../patch/apply-hunks.ts";
import { type PatchOperation, parsePatch } from "../../patch/parse.ts";
import { PatchError } from "../../patch/patch-error.ts";
import { unifiedHunks } from "../../patch/unified-diff.ts";
import { withContent } from "../../patch/with-content.ts";
import type { FileUpdate } from "../../protocol/items.ts";
import { describeWrite, type PatchPlace, readTarget, shown, type Target, write } from "./target.ts";

/** A patch is checked whole before anything is written, so all its files are in memory at once. */
const MAX_PATCHED_MIB = 1024;

export interface PreparedPatch {
  readonly edits: readonly FileEdit[];
  /** Sorted by path. */
  readonly changes: readonly FileUpdate[];
  /** The report of success, in the layout that models know. */
  readonly summary: string;
}

interface PreparedOperation {
  readonly edits: readonly FileEdit[];
  readonly change: FileUpdate;
  readonly summaryLine: string;
}

export async function preparePatch(text: string, place: PatchPlace): Promise<PreparedPatch> {
  const prepared: PreparedOperation[] = [];
  const touched = new Set<string>();
  let size = 0;
  for (const operation of parsePatch(text)) {
    const next = await prepareOperation(operation, place);
    for (const { path } of next.edits) {
      if (touched.has(path)) {
        throw new PatchError(
          `invalid patch: multiple operations target ${path}. Put all its hunks under one header.`,
        );
      }
      touched.add(path);
    }
    for (const edit of next.edits) if (edit.type === "write") size += edit.before?.length ?? 0;
    if (size > MAX_PATCHED_MIB * 2 ** 20) {
      throw new PatchError(
        `invalid patch: Its files hold more than ${MAX_PATCHED_MIB} MiB. Send several smaller patches.`,
      );
    }
    prepared.push(next);
  }

  const lines = prepared.map(({ summaryLine }) => summaryLine);
  const grouped = ["A", "M", "D"].flatMap((letter) => lines.filter((line) => line.startsWith(letter)));
  return {
    edits: prepared.flatMap(({ edits }) => edits),
    changes: prepared.map(({ change }) => change).sort((a, b) => (a.path < b.path ? -1 : 1)),
    summary: `Success. Updated the following files:\n${grouped.join("\n")}\n`,
  };
}

async function prepareOperation(operation: PatchOperation, place: PatchPlace): Promise<PreparedOperation> {
  if (operation.type === "delete") return prepareDelete(operation.path, place);
  const file = await readTarget(operation.path, place);
  if (operation.type === "add")
    return prepareAdd(file, withContent(file.content?.bytes, operation.content), operation.path);

  if (!file.content) throw missingFile(file.path);
  const bytes = applyHunks(file.content.bytes, operation.hunks, file.path);
  const diff = unifiedHunks(file.content.bytes, bytes);
  const destination = operation.moveTo === undefined ? file : await readTarget(operation.moveTo, place);
  const isMove = destination.entry !== file.entry;
  return {
    edits: isMove ? moveEdits(file, destination, bytes) : [write(file, bytes)],
    change: { path: file.path, kind: { type: "update", move_path: isMove ? destination.path : null }, diff },
    summaryLine: `M ${operation.moveTo ?? operation.path}`,
  };
}

/** Models rewrite a file by adding it again. That is allowed, but shown as the update that it is. */
function prepareAdd(file: Target, bytes: Buffer, name: string): PreparedOperation {
  const summaryLine = `${file.content ? "M" : "A"} ${name}`;
  return { edits: [write(file, bytes)], change: describeWrite(file, bytes), summaryLine };
}

/** Deleting a link removes the link alone, wherever it leads. */
async function prepareDelete(name: string, place: PatchPlace): Promise<PreparedOperation> {
  const path = resolve(place.cwd, name);
  const { entry, target } = await place.files.locate(path);
  const content =
    entry === target ? await place.files.read(entry, place.confinement) : { bytes: Buffer.alloc(0) };
  if (!content) throw missingFile(path);
  return {
    edits: [{ type: "remove", path: entry }],
    change: { path, kind: { type: "delete" }, diff: shown(content.bytes) },
    summaryLine: `D ${name}`,
  };
}

/** A moved link stays a link to the same file, which takes the edits. */
function moveEdits(source: Target, destination: Target, bytes: Buffer): FileEdit[] {
  // Replacing it would destroy content that neither the patch nor its diff shows.
  if (destination.content || destination.entry !== destination.target) {
    throw new PatchError(
      `Failed to move ${source.path}: ${destination.path} already exists. Delete it in a patch of its own first.`,
    );
  }
  const removal: FileEdit = { type: "remove", path: source.entry };
  if (source.entry === source.target) return [write(destination, bytes, source.content?.mode), removal];
  const linkText = relative(dirname(destination.entry), source.target);
  return [write(source, bytes), { type: "link", path: destination.entry, target: linkText }, removal];
}

function missingFile(path: string): PatchError {
  return new PatchError(`Failed to read ${path}: No such file or directory`);
}
