import { dirname } from "node:path";
import type { FileEdit } from "../environment.ts";
import { commitEdits } from "./commit-edits.ts";
import { PatchRecorder } from "./patch-record.ts";
import { isOrdinaryPath, removeIfEmpty } from "./program-records.ts";

export function commitAsProgram(edits: readonly FileEdit[], records: string | undefined): void {
  if (!records || !edits.every(({ path }) => isOrdinaryPath(path, dirname(records)))) {
    commitEdits(edits, undefined);
    return;
  }
  try {
    commitEdits(edits, undefined, new PatchRecorder(records));
  } finally {
    removeIfEmpty(records);
  }
}
