// Where installed plugins lie. Tiro's copy of one counts before Codex's.
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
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
  {
    version: v.literal(1, "1; a newer Tiro wrote this"),
    folder: name,
    entry: anyTable,
    isUnasked: v.optional(v.boolean()),
  },
  "an object",
);

export interface Copy {
  /** A real path. */
  readonly root: string;
  /** What its marketplace said of it. That fills the gaps in its manifest. */
  readonly entry: Table;
  /** Its marketplace had it installed, and the user has not chosen it since. */
  readonly isUnasked?: boolean;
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
  const { folder, entry, isUnasked } = readJson(file, RecordSchema);
  const root = realPath(join(storeFolder(homes, id), folder));
  return isFolder(root) ? { root, entry, isUnasked } : undefined;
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
export function recordCopy(homes: Homes, id: PluginId, { root, entry, isUnasked }: Copy): void {
  const record = { version: 1, folder: basename(root), entry, isUnasked: isUnasked || undefined };
  writePrivateFile(join(storeFolder(homes, id), RECORD_FILE), `${JSON.stringify(record)}\n`);
}

export function markAsChosen(homes: Homes, id: PluginId): void {
  const copy = findOwnCopy(homes, id);
  if (copy?.isUnasked) recordCopy(homes, id, { ...copy, isUnasked: false });
}

function byVersion(a: string, b: string): number {
  return a.localeCompare(b, "en", { numeric: true });
}
