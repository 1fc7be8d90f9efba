// The `apply_patch` program cannot reach the home, so its records lie in the workspace.
import { rmdirSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import { isInside } from "../../base/paths.ts";
import { PROTECTED_NAMES } from "../../sandbox/confinement.ts";

/** Names the folder for the program's records. It exists only while the program writes, or after a kill. */
export const PATCH_RECORDS_VARIABLE = "TIRO_PATCH_RECORDS";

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
