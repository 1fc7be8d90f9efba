// Reads what one copy of a plugin brings.
import { once } from "../../base/async.ts";
import type { Config } from "../../config/config.ts";
import type { Warn } from "../../config/layer.ts";
import { mergeTables, valueAt } from "../../config/toml.ts";
import type { Plugin } from "../../engine/plugin.ts";
import { readManifest } from "./manifest.ts";
import { PluginParts } from "./plugin-parts.ts";
import { type Folders, serverSettings } from "./servers.ts";
import { type PluginId, pluginSettings } from "./settings.ts";
import { type Copy, dataFolder } from "./store.ts";

/** Throws if its manifest is broken. */
export function openPlugin(id: PluginId, copy: Copy, config: Config, warn: Warn): Plugin {
  const { root } = copy;
  const parts = new PluginParts(id.id, root, readManifest(copy), warn);
  const folders = { root, dataFolder: dataFolder(config.homes, id) };
  return {
    id: id.id,
    name: id.name,
    ...folders,
    mcpServers: serversOf(id, parts, folders, config),
    skillFolders: parts.paths("skills"),
    commandPaths: parts.paths("commands"),
    hooks: parts.tables("hooks").map(({ file, table }) => ({ file, events: table })),
    fingerprint: once(async () => (await import("./tree.ts")).hashTree(root)),
  };
}

function serversOf(
  { id }: PluginId,
  parts: PluginParts,
  folders: Folders,
  config: Config,
): Plugin["mcpServers"] {
  const overrides = pluginSettings(config, id)?.mcp_servers;
  const servers = [...appServers(parts), ...parts.entries("mcpServers")].flatMap(([name, written]) =>
    parts.attempt(`its MCP server ${name}`, () => [
      name,
      mergeTables(serverSettings(written, folders, config), overrides?.[name] ?? {}),
    ]),
  );
  return Object.fromEntries(servers);
}

/** An app without an address exists only in OpenAI's hosted directory. */
function appServers(parts: PluginParts): [string, unknown][] {
  return parts.entries("apps").flatMap(([name, app]): [string, unknown][] => {
    const url = valueAt(app, ["url"]);
    return url === undefined ? [] : [[name, { url }]];
  });
}
