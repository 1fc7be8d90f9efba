// What is kept of each server, under `mcp/` in Tiro's home. Sandboxed commands cannot read there.
import { join } from "node:path";
import * as v from "valibot";
import { MAX_FILE_MIB, readLimited } from "../../base/read-limited.ts";
import type { Homes } from "../../config/config.ts";
import { digest } from "./names.ts";

export function storedPath(homes: Homes, kind: "tools" | "logins", identity: readonly unknown[]): string {
  return join(homes.tiro, "mcp", kind, `${digest(JSON.stringify(identity))}.json`);
}

/** A file that is missing, damaged or of another version counts as none: it can be had again from the server. */
export function readStored<Value>(path: string, schema: v.GenericSchema<unknown, Value>): Value | undefined {
  try {
    return v.parse(schema, JSON.parse(readLimited(path, MAX_FILE_MIB).toString()));
  } catch {
    return undefined;
  }
}
