// Finds the records that a warrant vouches for. A command wrote them, so they reach no further than it could.
import { lstatSync, readdirSync, unlinkSync } from "node:fs";
import { dirname } from "node:path";
import { describeError } from "../../base/errors.ts";
import type { Ruling } from "../../protocol/decisions.ts";
import { accessTo } from "../../sandbox/confinement.ts";
import { type PatchRecord, readPatchRecord } from "./patch-record.ts";
import type { Warrant } from "./patch-warrant.ts";
import { PinnedFolder } from "./pinned-folder.ts";
import { isOrdinaryPath, removeIfEmpty } from "./program-records.ts";

const MAX_RECORDS = 100;

export function settleUnderWarrant(warrant: Warrant, settle: (record: PatchRecord) => Ruling): Ruling[] {
  if (!lstatSync(warrant.records, { throwIfNoEntry: false })?.isDirectory()) return [];
  const folder = new PinnedFolder(warrant.records);
  try {
    return readdirSync(folder.child("."))
      .slice(0, MAX_RECORDS)
      .flatMap((name) => settleOne(folder.child(name), warrant, settle));
  } finally {
    folder.close();
    removeIfEmpty(warrant.records);
  }
}

function settleOne(path: string, warrant: Warrant, settle: (record: PatchRecord) => Ruling): Ruling[] {
  let record: PatchRecord | undefined;
  try {
    record = readWithin(warrant, path);
  } catch (error) {
    const subject = warrant.records;
    const reason = `Nothing was done about a record of a patch in ${subject}: ${describeError(error)}. You can remove that folder.`;
    return [{ kind: "cutPatch", by: "code", outcome: "failed", subject, reason }];
  }
  const rulings = record ? [settle(record)] : [];
  unlinkSync(path);
  return rulings;
}

function readWithin({ records, allowed }: Warrant, path: string): PatchRecord | undefined {
  if (!lstatSync(path).isFile()) throw new Error("it is not a regular file");
  const record = readPatchRecord(path);
  const mayChange = (target: string): boolean =>
    isOrdinaryPath(target, dirname(records)) && (!allowed || accessTo(allowed, target) === "write");
  const refused = record && [...record.paths, ...record.newFolders].find((target) => !mayChange(target));
  if (refused) throw new Error(`it names ${refused}, which its command could not have patched`);
  return record;
}
