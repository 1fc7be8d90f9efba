// Where installed plugins lie. Tiro's copy of one counts before Codex's.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { realPath } from "../../base/paths.ts";
import { writePrivateFile } from "../../base/private-files.ts";
import type { Homes } from "../../config/config.ts";
import { isFolder } from "../../config/homes.ts";
import { anyTable } from "../../config/schema.ts";
import type { Table } from "../../config/toml.ts";
import { name, readJson } from "./files.ts";
import type { PluginId } from "./settings.ts";

const RECORD_FILE = "installed.json";
const RecordSchema = v.object(
  { version: v.literal(1, "1; a newer Tiro wrote this"), folder: name, entry: anyTable },
  "an object",
);

export interface Copy {
  /** A real path. */
  readonly root: string;
  /** What its marketplace said of it. That fills the gaps in its manifest. */
  readonly entry: Table;
}

/** Holds the record and the copy that it names. Sandboxed commands can read it. */
export function storeFolder(homes: Homes, { marketplace, name }: PluginId): string {
  return join(homes.tiro, "plugins", marketplace, name);
}

/** Hidden from sandboxed commands, since a plugin may keep tokens there. */
export function dataFolder(homes: Homes, { id }: PluginId): string {
  return join(homes.tiro, "plugin-data", id);
}

export function findCopy(homes: Homes, id: PluginId): Copy | undefined {
  return findOwnCopy(homes, id) ?? findCodexCopy(homes, id);
}

function findOwnCopy(homes: Homes, id: PluginId): Copy | undefined {
  const file = join(storeFolder(homes, id), RECORD_FILE);
  if (!existsSync(file)) return undefined;
  const { folder, entry } = readJson(file, RecordSchema);
  const root = realPath(join(storeFolder(homes, id), folder));
  return isFolder(root) ? { root, entry } : undefined;
}

/** Codex keeps a folder for each version, and prefers the one named `local`. */
export function findCodexCopy(homes: Homes, { marketplace, name }: PluginId): Copy | undefined {
  const folder = join(homes.codex, "plugins", "cache", marketplace, name);
  if (!isFolder(folder)) return undefined;
  const versions = readdirSync(folder).filter(
    (entry) => !entry.startsWith(".") && isFolder(join(folder, entry)),
  );
  const version = versions.includes("local") ? "local" : versions.sort(byVersion).at(-1);
  return version === undefined ? undefined : { root: realPath(join(folder, version)), entry: {} };
}

/** This one atomic write is what installs a copy. */
export function recordCopy(homes: Homes, id: PluginId, folder: string, entry: Table): void {
  writePrivateFile(
    join(storeFolder(homes, id), RECORD_FILE),
    `${JSON.stringify({ version: 1, folder, entry })}\n`,
  );
}

function byVersion(a: string, b: string): number {
  return a.localeCompare(b, "en", { numeric: true });
}
