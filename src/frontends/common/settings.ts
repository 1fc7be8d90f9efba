import { TiroError } from "../../base/errors.ts";
import { readKeyPath } from "../../config/key-paths.ts";
import { mergeTables, type Table, tableWith } from "../../config/toml.ts";

/** Merges settings into one table, the later over the earlier. A key may be dotted, as with `-c`. */
export function mergeSettings(...layers: readonly (Table | undefined)[]): Table {
  let merged: Table = {};
  for (const [key, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    if (value === undefined || value === null) continue;
    const read = readKeyPath(key);
    if (read?.rest !== "")
      throw new TiroError(`${JSON.stringify(key)} is not a config key. Write one such as "model".`);
    merged = mergeTables(merged, tableWith(read.path, value));
  }
  return merged;
}
