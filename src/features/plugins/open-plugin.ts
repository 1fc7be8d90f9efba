// Reads what one copy of a plugin brings.
import { once } from "../../base/async.ts";
import type { Config } from "../../config/config.ts";
import type { Warn } from "../../config/layer.ts";
import { featureTable, readSettings, table } from "../../config/schema.ts";
import { mergeTables, valueAt } from "../../config/toml.ts";
import type { Plugin } from "../../engine/plugin.ts";
import { readManifest } from "./manifest.ts";
import { PluginParts } from "./plugin-parts.ts";
import { serverSettings } from "./servers.ts";
import { type PluginId, pluginSettings } from "./settings.ts";
import { type Copy, dataFolder } from "./store.ts";

const Switch = table(() => ({ features: table(() => ({ apps: featureTable(() => ({})) })) }));

type Entry = [name: string, server: unknown];

/** Throws if its manifest is broken. */
export function openPlugin(id: PluginId, copy: Copy, config: Config, warn: Warn): Plugin {
  const { root } = copy;
  const parts = new PluginParts(id.id, root, readManifest(copy), warn);
  const folders = { root, dataFolder: dataFolder(config.homes, id) };
  const apps = appsOf(parts, config);
  const written = [...apps.map(({ name, url }): Entry => [name, { url }]), ...parts.entries("mcpServers")];
  const overrides = pluginSettings(config, id.id)?.mcp_servers;
  const servers = written.flatMap(([name, server]) =>
    parts.attempt(
      `its MCP server ${name}`,
      (): Entry => [name, mergeTables(serverSettings(server, folders, config), overrides?.[name] ?? {})],
    ),
  );
  return {
    id: id.id,
    name: id.name,
    ...folders,
    mcpServers: Object.fromEntries(servers),
    appIds: new Map(apps.map((app) => [app.name, app.id])),
    skillFolders: parts.paths("skills"),
    commandPaths: parts.paths("commands"),
    hooks: parts.tables("hooks").map(({ file, table: events }) => ({ file, events })),
    fingerprint: once(async () => (await import("./tree.ts")).hashTree(root)),
  };
}

/** An app without an address exists only in OpenAI's hosted directory. */
function appsOf(parts: PluginParts, { layers }: Config): { name: string; id: string; url: unknown }[] {
  if (readSettings(Switch, layers).features?.apps?.enabled === false) return [];
  return parts.entries("apps").flatMap(([name, app]) => {
    const [id, url] = [valueAt(app, ["id"]), valueAt(app, ["url"])];
    return url === undefined ? [] : [{ name, id: typeof id === "string" ? id : name, url }];
  });
}
