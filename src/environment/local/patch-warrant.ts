// Any command can forge a record in the workspace. So only the records of a command that names the `apply_patch`
// program count, and a warrant in the home says where they are and what that command was allowed to write.
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { randomHex } from "../../base/ids.ts";
import { realPath } from "../../base/paths.ts";
import { makePrivateFolder, PRIVATE_FILE } from "../../base/private-files.ts";
import { MAX_RECORD_MIB, readLimited } from "../../base/read-limited.ts";
import type { Confinement } from "../../sandbox/confinement.ts";
import { ownerName } from "./patch-record.ts";

const FORMAT = 1;
const NAME_START = "command-";

const Rule = v.object({ path: v.string(), access: v.picklist(["write", "read", "deny"]) });
const WarrantSchema = v.object({
  format: v.literal(FORMAT),
  records: v.string(),
  /** Absent in a thread that has no sandbox. */
  allowed: v.optional(v.object({ rules: v.array(Rule), deniedGlobs: v.array(v.string()) })),
});

export type Warrant = v.InferOutput<typeof WarrantSchema>;

export interface Issued {
  /** The folder for the command's records. */
  readonly records: string;
  /** To be called once the command has ended. */
  withdraw(): void;
}

/** Undefined on a home that takes no writes. */
export function issueWarrant(folder: string, cwd: string, confinement?: Confinement): Issued | undefined {
  const id = randomHex(12);
  const path = join(folder, `${ownerName()}.${NAME_START}${id}`);
  const records = join(realPath(cwd), `.tiro-${id}.patches`);
  const allowed = confinement && { rules: confinement.rules, deniedGlobs: confinement.deniedGlobs };
  try {
    makePrivateFolder(folder);
    writeFileSync(path, `${JSON.stringify({ format: FORMAT, records, allowed })}\n`, { mode: PRIVATE_FILE });
  } catch {
    return undefined;
  }
  function withdraw(): void {
    try {
      if (!existsSync(records)) rmSync(path, { force: true });
    } catch {
      // The next start finds no records, and removes it.
    }
  }
  return { records, withdraw };
}

export function isWarrant(name: string): boolean {
  return name.includes(`.${NAME_START}`);
}

/** Undefined if the kill came before it was whole, and so before its command started. */
export function readWarrant(path: string): Warrant | undefined {
  const text = readLimited(path, MAX_RECORD_MIB).toString();
  if (!text.endsWith("\n")) return undefined;
  const warrant = v.safeParse(v.pipe(v.string(), v.parseJson(), WarrantSchema), text);
  if (warrant.success) return warrant.output;
  throw new Error("its record is damaged, or was written by a newer Tiro");
}
