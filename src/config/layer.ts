// One source of settings, and where a setting came from.
import { dirname } from "node:path";
import type { Layer, ProcessEnv } from "./config.ts";
import { resolveUserPath } from "./homes.ts";
import { findKeyLine, formatKeyPath } from "./key-paths.ts";
import {
  type KeyPath,
  mergeAllTables,
  mergeTables,
  parseToml,
  readUserFile,
  type Table,
  tableWith,
  valueAt,
} from "./toml.ts";

export type Warn = (message: string) => void;

export type { Layer };

/** The keys that name a file whose text reaches the model. */
export const PROMPT_FILE_KEYS = [
  "model_instructions_file",
  "model_catalog_json",
  "experimental_compact_prompt_file",
];

const PATH_KEYS: readonly KeyPath[] = [
  ...PROMPT_FILE_KEYS.map((key) => [key]),
  ["sandbox_workspace_write", "writable_roots"],
];

export function readLayer(kind: Layer["kind"], file: string, env: ProcessEnv): Layer | undefined {
  const text = readUserFile(file);
  if (text === undefined) return undefined;
  return { kind, source: file, text, table: resolvePaths(parseToml(text, file), dirname(file), env) };
}

/** Paths become absolute before layers merge, while it is still known which folder they are relative to. */
export function resolvePaths(table: Table, base: string, env: ProcessEnv): Table {
  if (!("profiles" in table) && PATH_KEYS.every(([key = ""]) => !(key in table))) return table;
  const absolute = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(absolute);
    return typeof value === "string" && value !== "" ? resolveUserPath(value, base, env) : value;
  };
  const profileNames = Object.keys(table.profiles ?? {});
  const inProfiles = profileNames.flatMap((name) => PATH_KEYS.map((path) => ["profiles", name, ...path]));
  return [...PATH_KEYS, ...inProfiles]
    .filter((path) => valueAt(table, path) !== undefined)
    .map((path) => tableWith(path, absolute(valueAt(table, path))))
    .reduce(mergeTables, table);
}

/** Each feature calls it for its own keys. It copies only the tables that several layers set. */
export function mergeLayers(layers: readonly Layer[]): Table {
  return mergeAllTables(layers.map((layer) => layer.table));
}

/** The layer whose value for `path` counts. */
export function originOf(layers: readonly Layer[], path: KeyPath): Layer | undefined {
  return layers.findLast((layer) => valueAt(layer.table, path) !== undefined);
}

/** Where a layer sets a key: its file and line, or its flag. */
export function locateKey(layer: Layer, path: KeyPath): string {
  const line = layer.text === undefined ? undefined : findKeyLine(layer.text, writtenPath(layer, path));
  return line === undefined ? layer.source : `${layer.source}:${line}`;
}

/** The start of a message about a key: "/home/me/.tiro/config.toml:3: `sandbox_mode`". */
export function describeKey(layer: Layer | undefined, path: KeyPath): string {
  const key = `\`${formatKeyPath(writtenPath(layer, path))}\``;
  return layer === undefined ? key : `${locateKey(layer, path)}: ${key}`;
}

/** Describes a key in the layer whose value counts. */
export function describeSetting(layers: readonly Layer[], path: KeyPath): string {
  return describeKey(originOf(layers, path), path);
}

function writtenPath(layer: Layer | undefined, path: KeyPath): KeyPath {
  return [...(layer?.prefix ?? []), ...path];
}
