// The record of the settings that the user has confirmed in config and rule files below a project's root.
// It keeps the values themselves: comparing them needs no hash, and a config's comments or layout can change.
import { join } from "node:path";
import { TiroError } from "../base/errors.ts";
import type { Homes } from "./config.ts";
import { isTable, parseToml, readUserFile, type Table, tableOf } from "./toml.ts";

export const CONFIRMATIONS_VERSION = 1;

export function confirmationsFile(homes: Homes): string {
  return join(homes.tiro, "confirmed-settings.toml");
}

interface Confirmations {
  /** A table of settings for each config file's path. */
  readonly files: Table;
  /** The text of each rule file, by its path. */
  readonly rules: Table;
}

export function readConfirmations(homes: Homes): Confirmations {
  const file = confirmationsFile(homes);
  const text = readUserFile(file);
  if (text === undefined) return { files: tableOf([]), rules: tableOf([]) };
  const { version, files, rules } = parseToml(text, file);
  if (version === CONFIRMATIONS_VERSION && isTable(files) && isTable(rules)) return { files, rules };
  throw new TiroError(
    `${file} is damaged, or comes from a newer Tiro. Update Tiro, or remove the file and confirm again with --trust.`,
  );
}
