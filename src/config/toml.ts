// TOML tables: reading, looking up and merging. Tables have no prototype, so any key is plain data.
import { statSync } from "node:fs";
import { parse, TomlError } from "smol-toml";
import { describeError, isMissing, TiroError } from "../base/errors.ts";
import { MAX_SETTINGS_MIB, readLimited } from "../base/read-limited.ts";
import { decodeUserText } from "../base/text.ts";

export type Table = Readonly<Record<string, unknown>>;
export type KeyPath = readonly string[];

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

export function tableOf(entries: Iterable<readonly [string, unknown]>): Table {
  const table = Object.create(null);
  for (const [key, value] of entries) table[key] = value;
  return table;
}

/** The smallest table that has `value` at `path`. */
export function tableWith([key, ...rest]: KeyPath, value: unknown): Table {
  if (key === undefined) return tableOf([]);
  return tableOf([[key, rest.length === 0 ? value : tableWith(rest, value)]]);
}

export function tableWithout(table: Table, [key, ...rest]: KeyPath): Table {
  const entries = Object.entries(table).filter(([name]) => name !== key || rest.length > 0);
  return tableOf(
    entries.map(([name, value]) => [
      name,
      name === key && isTable(value) ? tableWithout(value, rest) : value,
    ]),
  );
}

export function valueAt(value: unknown, [key, ...rest]: KeyPath): unknown {
  if (key === undefined) return value;
  return isTable(value) && Object.hasOwn(value, key) ? valueAt(value[key], rest) : undefined;
}

/** Tables merge key by key. Any other value, a list included, replaces what lies below it. */
export function mergeTables(lower: Table, upper: Table): Table {
  return mergeAllTables([lower, upper]);
}

/** The lowest comes first. */
export function mergeAllTables(tables: readonly Table[]): Table {
  const merged = Object.create(null);
  for (const table of tables) {
    for (const key of Object.keys(table)) {
      const below = merged[key];
      const value = table[key];
      merged[key] = isTable(below) && isTable(value) ? mergeTables(below, value) : value;
    }
  }
  return merged;
}

/** The text of a file that a person wrote, or undefined if there is no such file. */
export function readUserFile(file: string): string | undefined {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats === undefined) return undefined;
    // A link to /dev/null is a usual way to blank a file, but reading a pipe or another device may never end.
    if (stats.isCharacterDevice()) return "";
    return decodeUserText(readLimited(file, MAX_SETTINGS_MIB));
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw new TiroError(
      `Cannot read ${file}: ${describeError(error)}. Put a readable file in its place, or remove it.`,
    );
  }
}

export function parseToml(text: string, file: string): Table {
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the parser's message quotes the file, which may hold a token.
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    throw new TiroError(`${file}:${error.line}:${error.column}: invalid TOML: ${cause}. Correct that line.`);
  }
}
