// The `[plugins]` and `[marketplaces]` tables.
import { dirname, isAbsolute } from "node:path";
import type * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import { resolveUserPath } from "../../config/homes.ts";
import { originOf } from "../../config/layer.ts";
import { anyTable, filledText, flag, mapOf, oneOf, readSettings, table, texts } from "../../config/schema.ts";
import { isTable, tableWith, valueAt } from "../../config/toml.ts";
import { NAME } from "./files.ts";

const PluginSchema = table(() => ({ enabled: flag, mcp_servers: mapOf(anyTable) }));
const MarketplaceSchema = table(() => ({
  source_type: oneOf(["local", "git"]),
  source: filledText,
  ref: filledText,
  sparse_paths: texts,
}));
const SettingsSchema = table(() => ({
  plugins: mapOf(PluginSchema),
  marketplaces: mapOf(MarketplaceSchema),
}));

export type PluginSettings = v.InferOutput<typeof PluginSchema>;
export type MarketplaceSettings = v.InferOutput<typeof MarketplaceSchema>;
type Kind = "plugins" | "marketplaces";

export interface PluginId {
  readonly id: string;
  readonly name: string;
  readonly marketplace: string;
}

export function parseId(id: string): PluginId {
  const [name = "", marketplace = "", ...rest] = id.split("@");
  if (NAME.test(name) && NAME.test(marketplace) && rest.length === 0) return { id, name, marketplace };
  throw new TiroError(`${JSON.stringify(id)} is not a plugin's id. Write it as NAME@MARKETPLACE.`);
}

export function configuredNames({ layers }: Config, kind: Kind): string[] {
  const tables = layers.map((layer) => layer.table[kind]).filter(isTable);
  return [...new Set(tables.flatMap((entries) => Object.keys(entries)))];
}

export function pluginSettings(config: Config, id: string): PluginSettings | undefined {
  return readEntry(config, "plugins", id).plugins?.[id];
}

/** A local one's `source` comes as an absolute path. */
export function marketplaceSettings(config: Config, name: string): MarketplaceSettings | undefined {
  const settings = readEntry(config, "marketplaces", name).marketplaces?.[name];
  if (settings?.source === undefined || settings.source_type === "git") return settings;
  const folder = resolveUserPath(settings.source, settingsFolder(config, name), config.options.env);
  return { ...settings, source: folder };
}

/** The folder of the file that adds a marketplace. */
export function settingsFolder({ layers, cwd }: Config, name: string): string {
  const source = originOf(layers, ["marketplaces", name])?.source ?? "";
  return isAbsolute(source) ? dirname(source) : cwd;
}

/** One entry at a time, so that a fault in one leaves the others working. */
function readEntry({ layers }: Config, kind: Kind, name: string): v.InferOutput<typeof SettingsSchema> {
  const narrowed = layers.flatMap((layer) => {
    const value = valueAt(layer.table, [kind, name]);
    return value === undefined ? [] : [{ ...layer, table: tableWith([kind, name], value) }];
  });
  return readSettings(SettingsSchema, narrowed);
}
