// Reads what one copy of a plugin brings. A part that is broken is left out, and the others stay.
import { existsSync } from "node:fs";
import { relative } from "node:path";
import * as v from "valibot";
import { once } from "../../base/async.ts";
import { describeError, TiroError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import type { Warn } from "../../config/layer.ts";
import { isTable, mergeTables, type Table, valueAt } from "../../config/toml.ts";
import type { Plugin } from "../../engine/plugin.ts";
import { readJson, within } from "./files.ts";
import { type PartName, readManifest } from "./manifest.ts";
import { serverSettings } from "./servers.ts";
import { type PluginId, pluginSettings } from "./settings.ts";
import { type Copy, dataFolder } from "./store.ts";

const AnyObject = v.custom<Table>(isTable, "an object");

export interface OpenPlugin extends Plugin {
  readonly version: string | undefined;
  readonly description: string | undefined;
}

/** Throws if its manifest is broken. */
export function openPlugin(id: PluginId, copy: Copy, config: Config, warn: Warn): OpenPlugin {
  const { root } = copy;
  const manifest = readManifest(copy);
  const folders = { root, dataFolder: dataFolder(config.homes, id) };
  const overrides = pluginSettings(config, id.id)?.mcp_servers;

  function attempt<Result>(what: string, read: () => Result): Result[] {
    try {
      return [read()];
    } catch (error) {
      warn(`The plugin ${id.id} goes without ${what}. ${describeError(error)}`);
      return [];
    }
  }
  /** Each as a real path, or else as its content. */
  const parts = (name: PartName): (string | Table)[] => {
    const located = manifest
      .parts(name)
      .flatMap((part) =>
        attempt(`some of its ${name}`, () => (typeof part === "string" ? existing(root, part) : part)),
      );
    return [...new Set(located)];
  };
  const paths = (name: PartName): string[] => parts(name).filter((part) => typeof part === "string");
  /** A file may or may not wrap its table in the part's name. */
  const tables = (name: PartName): { file: string; table: Table }[] =>
    parts(name).flatMap((part, index) =>
      attempt(`some of its ${name}`, () => {
        const content = typeof part === "string" ? readJson(part, AnyObject) : part;
        const file = typeof part === "string" ? relative(root, part) : `plugin.json#${name}[${index}]`;
        return { file, table: isTable(content[name]) ? content[name] : content };
      }),
    );
  const entries = (name: PartName): [string, unknown][] =>
    tables(name).flatMap(({ table }) => Object.entries(table));

  // An app without an address exists only in OpenAI's hosted directory.
  const apps = entries("apps").flatMap(([name, app]): [string, unknown][] => {
    const url = valueAt(app, ["url"]);
    return url === undefined ? [] : [[name, { url }]];
  });
  const servers = [...apps, ...entries("mcpServers")].flatMap(([name, written]) =>
    attempt(`its MCP server ${name}`, () => [
      name,
      mergeTables(serverSettings(written, folders, config), overrides?.[name] ?? {}),
    ]),
  );

  return {
    id: id.id,
    name: id.name,
    version: manifest.version,
    description: manifest.description,
    ...folders,
    skillFolders: paths("skills"),
    commandPaths: paths("commands"),
    mcpServers: Object.fromEntries(servers),
    hooks: tables("hooks").map(({ file, table }) => ({ file, events: table })),
    fingerprint: once(async () => (await import("./tree.ts")).hashTree(root)),
  };
}

function existing(root: string, path: string): string {
  const real = within(root, path.replace(/^\$\{(CLAUDE_)?PLUGIN_ROOT\}/, "."));
  if (existsSync(real)) return real;
  throw new TiroError(`Its manifest names ${real}, which does not exist.`);
}
