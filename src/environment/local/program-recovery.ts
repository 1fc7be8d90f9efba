// Rolls back the patches of the `apply_patch` program. Any command can forge their records, so this touches only
// what a sandboxed command could change itself.
import { readdirSync } from "node:fs";
import { isInside, realPath } from "../../base/paths.ts";
import type { Ruling } from "../../protocol/decisions.ts";
import { accessTo } from "../../sandbox/confinement.ts";
import { expandGlobs } from "../../sandbox/globs.ts";
import { failureAt, recoverPatch } from "./patch-recovery.ts";
import { PinnedFolder } from "./pinned-folder.ts";
import { isOrdinaryPath, programRecordsIn, removeIfEmpty, type Workspace } from "./program-records.ts";

const MAX_RECORDS = 100;

export function recoverProgramPatches({ cwd, confinement }: Workspace, tiroHome: string): Ruling[] {
  const root = realPath(cwd);
  const path = programRecordsIn(root);
  let folder: PinnedFolder | undefined;
  try {
    const rules = confinement && expandGlobs(confinement);
    const mayChange = (target: string): boolean =>
      isOrdinaryPath(target, root) &&
      !isInside(target, realPath(tiroHome)) &&
      (!rules || accessTo(rules, target) === "write");
    if (!mayChange(path)) throw new Error("this thread may not write there");
    const pinned = new PinnedFolder(path);
    folder = pinned;
    const rulings = readdirSync(pinned.child("."))
      .slice(0, MAX_RECORDS)
      .flatMap((name) => recoverPatch(pinned.child(name), tiroHome, { shownIn: path, mayChange }) ?? []);
    removeIfEmpty(path);
    return rulings;
  } catch (error) {
    return [failureAt(path, error)];
  } finally {
    folder?.close();
  }
}
