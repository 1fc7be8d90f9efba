import { statSync } from "node:fs";

/** Whether Tiro is root in a folder of another user, where a command without capabilities could not work. */
export function needsRootPowers(folders: readonly string[]): boolean {
  if (process.getuid?.() !== 0) return false;
  // The trial runs in /, which can look like another user's to the root of a user namespace.
  const worked = folders.filter((folder) => folder !== "/");
  return worked.some((folder) => (statSync(folder, { throwIfNoEntry: false })?.uid ?? 0) !== 0);
}
