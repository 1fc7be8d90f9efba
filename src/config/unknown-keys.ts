// Finds keys that neither Tiro nor Codex knows. They are usually slips of the hand.
import { TiroError } from "../base/errors.ts";
import { KNOWN_KEYS, type KnownKeys, requirementKeys } from "./known-keys.ts";
import { describeKey, type Layer } from "./layer.ts";
import { isTable, type KeyPath, type Table } from "./toml.ts";

interface UnknownKey {
  readonly path: KeyPath;
  readonly nearest: string | undefined;
}

/** Returns a warning for each unknown key. One that was typed just now, or any under `strict`, is an error. */
export function checkKeys(layers: readonly Layer[], strict: boolean): string[] {
  // An inline profile is checked as a part of the file that holds it.
  const sources = layers.filter((layer) => layer.prefix === undefined);
  return sources.flatMap((layer) =>
    findUnknownKeys(layer.kind === "required" ? requirementKeys() : KNOWN_KEYS, layer.table, "", []).map(
      ({ path, nearest }) => {
        const problem = `${describeKey(layer, path)} is not a known setting`;
        const advice = nearest ? `Did you mean \`${nearest}\`?` : "Correct it or remove it.";
        if (strict || layer.kind === "commandLine") throw new TiroError(`${problem}. ${advice}`);
        return `${problem}, so it is ignored. ${advice}`;
      },
    ),
  );
}

export function isKnownTopLevelKey(key: string): boolean {
  return namesIn(KNOWN_KEYS, "")?.includes(key) ?? false;
}

function namesIn(known: KnownKeys, pattern: string): string[] | undefined {
  return Object.hasOwn(known, pattern) ? known[pattern]?.trim().split(/\s+/) : undefined;
}

/** `pattern` is the name in `known` of the table at `tablePath`. */
function findUnknownKeys(known: KnownKeys, table: Table, pattern: string, tablePath: KeyPath): UnknownKey[] {
  if (Object.keys(table).length === 0) return [];
  const names = namesIn(known, pattern);
  const entryPattern = pattern === "profiles" ? "" : `${pattern}.*`;
  const holdsNamedTables = Object.hasOwn(known, entryPattern);

  return Object.entries(table).flatMap(([key, value]) => {
    const path = [...tablePath, key];
    if (names?.includes(key)) {
      return isTable(value) ? findUnknownKeys(known, value, pattern ? `${pattern}.${key}` : key, path) : [];
    }
    if (holdsNamedTables && isTable(value)) return findUnknownKeys(known, value, entryPattern, path);
    return names ? [{ path, nearest: nearestName(key, names) }] : [];
  });
}

function nearestName(key: string, names: readonly string[]): string | undefined {
  const [nearest] = names
    .map((name) => ({ name, distance: editDistance(key.toLowerCase(), name.toLowerCase()) }))
    .sort((a, b) => a.distance - b.distance);
  return nearest && nearest.distance <= Math.max(2, nearest.name.length / 2) ? nearest.name : undefined;
}

function editDistance(from: string, to: string): number {
  let above = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (let row = 0; row < from.length; row++) {
    const current = [row + 1];
    for (let column = 0; column < to.length; column++) {
      const replace = (above[column] ?? 0) + (from[row] === to[column] ? 0 : 1);
      const insert = (current[column] ?? 0) + 1;
      const remove = (above[column + 1] ?? 0) + 1;
      current.push(Math.min(replace, insert, remove));
    }
    above = current;
  }
  return above[to.length] ?? 0;
}
