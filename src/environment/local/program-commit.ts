import { basename, dirname } from "node:path";
import type { FileEdit } from "../environment.ts";
import { commitEdits } from "./commit-edits.ts";
import { PatchRecorder } from "./patch-record.ts";
import { isOrdinaryPath, removeIfEmpty } from "./program-records.ts";

/** `records` is FOLDER/OWNER. The owner is the Tiro that runs the command, whose end is the command's too. */
export function commitAsProgram(edits: readonly FileEdit[], records: string | undefined): void {
  const folder = records && dirname(records);
  if (!folder || !edits.every(({ path }) => isOrdinaryPath(path, dirname(folder)))) {
    commitEdits(edits, undefined);
    return;
  }
  try {
    commitEdits(edits, undefined, new PatchRecorder(folder, basename(records)));
  } finally {
    removeIfEmpty(folder);
  }
}
