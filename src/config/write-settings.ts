// Edits config.toml in Tiro's home.
import { join } from "node:path";
import { TiroError } from "../base/errors.ts";
import { realPath } from "../base/paths.ts";
import { homeWriteError, writePrivateFile } from "../base/private-files.ts";
import type { SettingEdit } from "../protocol/setup.ts";
import type { Homes } from "./config.ts";
import { setTomlValue } from "./edit-toml.ts";
import { CONFIG_FILE } from "./homes.ts";
import { readSettings } from "./schema.ts";
import { projectsSchema, settingsSchema } from "./settings.ts";
import { readUserFile, tableWith } from "./toml.ts";

/** Makes all of the edits or none. Returns the file's path. */
export async function writeSettings(homes: Homes, edits: readonly SettingEdit[]): Promise<string> {
  const file = join(homes.tiro, CONFIG_FILE);
  if (realPath(file) === realPath(join(homes.codex, CONFIG_FILE)))
    throw new TiroError(
      `${file} is Codex's own file, which Tiro never changes. Give Tiro a file or a home of its own.`,
    );

  const before = readUserFile(file) ?? "";
  let text = before;
  for (const { path, value } of edits) text = await setTomlValue(text, file, path, value);
  // Only what is written is judged: a fault elsewhere in the file must not keep the user from mending another.
  const written = edits
    .filter(({ value }) => value !== null)
    .map(({ path, value }) => tableWith(path, value));
  const layers = written.map((table) => ({ kind: "user", source: file, table }) as const);
  for (const schema of [settingsSchema, projectsSchema]) readSettings(schema, layers);

  // The editor is loaded in between, so another edit may have come first.
  if ((readUserFile(file) ?? "") !== before) return writeSettings(homes, edits);
  try {
    if (text !== before) writePrivateFile(file, text);
  } catch (error) {
    throw homeWriteError(file, error);
  }
  return file;
}
