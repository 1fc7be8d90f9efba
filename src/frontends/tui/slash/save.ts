import { isDeepStrictEqual } from "node:util";
import { mergeTables, tableWith, valueAt } from "../../../config/toml.ts";
import type { SettingEdit } from "../../../protocol/setup.ts";
import type { App } from "../app.ts";
import { shortPath } from "../format.ts";
import { note, warning } from "../transcript/cell.ts";

/** Saves settings in Tiro's own config, and puts those of the display in force. */
export async function save(app: App, edits: readonly SettingEdit[], remark = ""): Promise<void> {
  const { client, config, transcript } = app;
  const written = edits.filter(({ value }) => value !== null);
  // Tried as flags first, so that a value with which Tiro could not start is never saved.
  const flags = written
    .map(({ path, value }) => tableWith(path, value))
    .reduce(mergeTables, config.flags ?? {});
  await client.request("readSetup", { config: { ...config, flags } });
  // Only a listing reads the catalog.
  if (written.some(({ path }) => path[0] === "model_catalog_json"))
    await client.request("listModels", { config: { ...config, flags } });
  const { path: file } = await client.request("writeSettings", { edits });
  await app.reloadSettings();

  const keys = edits.map(({ path }) => path.join(".")).join(", ");
  transcript.add(note(`${written.length > 0 ? "Saved" : "Unset"} ${keys} in ${shortPath(file)}. ${remark}`));
  for (const { path, value } of written)
    if (!isDeepStrictEqual(valueAt(app.setup.settings, path), value))
      transcript.add(warning(`A flag, a command or another config overrides ${path.join(".")} here.`));
}
