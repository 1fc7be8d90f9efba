// The `apply_patch` program cannot reach the home, so its records lie in the workspace.
import { rmdirSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { isInside } from "../../base/paths.ts";
import { type Confinement, PROTECTED_NAMES } from "../../sandbox/confinement.ts";

/** Tells the program where its records go, as FOLDER/OWNER. */
export const PATCH_RECORDS_VARIABLE = "TIRO_PATCH_RECORDS";

export interface Workspace {
  readonly cwd: string;
  readonly confinement: Confinement | undefined;
}

/** It exists only while the program writes, or after a kill. */
export function programRecordsIn(cwd: string): string {
  return join(cwd, ".tiro-patches");
}

/** Whether a record in the workspace `root` may name `path`. */
export function isOrdinaryPath(path: string, root: string): boolean {
  if (path !== resolve(path) || !isInside(path, root) || path === root) return false;
  const names = relative(root, path).toLowerCase().split(sep);
  return !names.some((name) => PROTECTED_NAMES.includes(name));
}

export function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // Another patch is under way, or the record stays for the next start.
  }
}
