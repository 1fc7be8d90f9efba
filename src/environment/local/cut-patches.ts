// The check at each start for patches that a kill cut short. The rest is loaded only if there is one.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Ruling } from "../../protocol/decisions.ts";

export function patchRecordsIn(tiroHome: string): string {
  return join(tiroHome, "patches");
}

/** Leaves each such patch whole or absent. Each ruling's reason is a warning for the user. Never throws. */
export async function settleCutPatches(tiroHome: string): Promise<Ruling[]> {
  const records = recordsIn(patchRecordsIn(tiroHome));
  if (records.length === 0) return [];
  const { recoverPatch } = await import("./patch-recovery.ts");
  return records.flatMap((record) => recoverPatch(record, tiroHome));
}

function recordsIn(folder: string): string[] {
  try {
    return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
  } catch {
    return [];
  }
}
