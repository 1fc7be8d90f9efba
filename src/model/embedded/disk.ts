import { statfsSync, statSync } from "node:fs";
import { TiroError } from "../../base/errors.ts";

export function formatBytes(bytes: number): string {
  return bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${Math.ceil(bytes / 1e6)} MB`;
}

/** Zero for a file that does not exist. */
export function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

export function requireSpace(folder: string, bytes: number): void {
  const { bavail, bsize, blocks } = statfsSync(folder);
  // Some network file systems report no size at all.
  if (blocks === 0 || bavail * bsize >= bytes) return;
  throw new TiroError(
    `The download needs ${formatBytes(bytes)}, and ${folder} has ${formatBytes(bavail * bsize)} free. ` +
      "Free some space, or point TIRO_HOME at another disk.",
  );
}
