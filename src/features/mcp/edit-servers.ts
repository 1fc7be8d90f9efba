// `tiro mcp add` and `remove`, which change Tiro's own config.toml.
import { join } from "node:path";
import { TiroError } from "../../base/errors.ts";
import type { Config, Homes, Layer } from "../../config/config.ts";
import { CONFIG_FILE } from "../../config/homes.ts";
import { type Table, tableWith, valueAt } from "../../config/toml.ts";
import { writeSettings } from "../../config/write-settings.ts";
import type { McpRequests } from "../../protocol/extensions/mcp.ts";
import { checkServer, SERVERS_KEY } from "./settings.ts";

export async function addServer(homes: Homes, name: string, table: Table): Promise<void> {
  if (!/^[\w:@/.-]+$/.test(name))
    throw new TiroError(
      `A server's name has letters, digits and _ - : @ / . only. ${JSON.stringify(name)} does not.`,
    );
  const path = [SERVERS_KEY, name];
  checkServer(name, [{ kind: "commandLine", source: "The new server", table: tableWith(path, table) }]);
  await writeSettings(homes, [
    { path, value: null },
    { path, value: table },
  ]);
}

export async function removeServer(
  config: Config,
  name: string,
): Promise<McpRequests["removeMcpServer"]["result"]> {
  const path = [SERVERS_KEY, name];
  const ownFile = join(config.homes.tiro, CONFIG_FILE);
  const defining = config.layers.filter(({ table }) => valueAt(table, path) !== undefined);
  const foreign: Layer | undefined = defining.findLast(({ source, prefix }) => source !== ownFile || prefix);
  if (defining.length > 0)
    await writeSettings(config.homes, [{ path, value: foreign ? { enabled: false } : null }]);
  return { wasFound: defining.length > 0, definedIn: foreign?.source ?? null };
}
