// The record of the settings that the user has confirmed in config files below a project's root.
// It keeps the values themselves: comparing them needs no hash, and comments or layout can change freely.
import { join } from "node:path";
import { TiroError } from "../base/errors.ts";
import type { Homes } from "./config.ts";
import { isTable, parseToml, readUserFile, type Table, tableOf } from "./toml.ts";

export const CONFIRMATIONS_VERSION = 1;

export function confirmationsFile(homes: Homes): string {
  return join(homes.tiro, "confirmed-settings.toml");
}

/** A table of confirmed settings for each config file's path. */
export function readConfirmations(homes: Homes): Table {
  const file = confirmationsFile(homes);
  const text = readUserFile(file);
  if (text === undefined) return tableOf([]);
  const { version, files } = parseToml(text, file);
  if (version === CONFIRMATIONS_VERSION && isTable(files)) return files;
  throw new TiroError(
    `${file} is damaged, or comes from a newer Tiro. Update Tiro, or remove the file and confirm again with --trust.`,
  );
}
