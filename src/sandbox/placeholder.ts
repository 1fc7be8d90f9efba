import type { Stats } from "node:fs";

/** The sticky bit tells a placeholder from an empty folder of the user's. janitor.bash tests it with `-k`. */
export const PLACEHOLDER_MARK = 0o1000;

export function isMarkedFolder(stats: Stats): boolean {
  return stats.isDirectory() && (stats.mode & PLACEHOLDER_MARK) !== 0;
}
