// `tiro plugin`. Its JSON has Codex's shapes.
import type { Client } from "../../protocol/client.ts";
import { describePlugins, type MarketplaceInfo, type PluginInfo } from "../../protocol/extensions/plugins.ts";
import type { ConfigRequest } from "../../protocol/requests.ts";
import { type Arguments, UsageError } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { printWarning } from "../terminal-text.ts";
import { operand, print } from "./output.ts";

export async function add(args: Arguments, client: Client): Promise<number> {
  const { plugin, servers, hookFiles, warnings } = await client.request("installPlugin", aboutPlugin(args));
  const { id, version, installedPath, authPolicy } = plugin;
  print(args, { ...names(plugin), version: version ?? "local", installedPath, authPolicy }, [
    `Installed ${id} in ${installedPath}. New threads use it.`,
    ...(servers.length > 0 ? [`Its MCP servers run outside the sandbox: ${servers.join(", ")}.`] : []),
    ...(hookFiles.length > 0 ? ["Its hooks run once you trust them: see `tiro hooks list`."] : []),
  ]);
  warnings.forEach(printWarning);
  return 0;
}

export async function list(args: Arguments, client: Client): Promise<number> {
  const { plugins, marketplaces, problems } = await client.request("listPlugins", { config: configOf(args) });
  const only = marketplaceOf(args);
  const chosen = plugins.filter(({ marketplace }) => only === undefined || marketplace === only);
  const installed = chosen.filter(({ installedPath }) => installedPath);
  const others = chosen.filter(({ installedPath, source }) => !installedPath && source);
  const available = args.has("available") ? others : [];

  const rows = (some: readonly PluginInfo[]): object[] => some.map((plugin) => rowOf(plugin, marketplaces));
  const hidesAll = installed.length + available.length === 0 && others.length > 0;
  const lines = hidesAll
    ? [`No plugin is installed. Add --available to see the ${others.length} on offer.`]
    : describePlugins([...installed, ...available]);
  print(args, { installed: rows(installed), available: rows(available) }, lines);
  for (const { message } of problems) printWarning(message);
  return 0;
}

export async function remove(args: Arguments, client: Client): Promise<number> {
  const { plugin, keptPath } = await client.request("removePlugin", aboutPlugin(args));
  const line = keptPath
    ? `Tiro no longer uses ${plugin.id}. Codex's copy stays in ${keptPath}.`
    : `Removed ${plugin.id}.`;
  print(args, names(plugin), [line]);
  return 0;
}

export const enable = (args: Arguments, client: Client): Promise<number> => turn(true, args, client);
export const disable = (args: Arguments, client: Client): Promise<number> => turn(false, args, client);

async function turn(enabled: boolean, args: Arguments, client: Client): Promise<number> {
  const plugin = await client.request("setPluginEnabled", { ...aboutPlugin(args), enabled });
  print(args, { ...names(plugin), enabled: plugin.enabled }, describePlugins([plugin]));
  return 0;
}

function marketplaceOf(args: Arguments): string | undefined {
  return args.value("marketplace") ?? args.value("model");
}

/** Without the flags' settings, where -m would count as a model. */
function configOf(args: Arguments): ConfigRequest {
  return { ...configRequest(args), flags: {} };
}

function aboutPlugin(args: Arguments): { config: ConfigRequest; plugin: string } {
  const [given, marketplace] = [operand(args, "a plugin's name"), marketplaceOf(args)];
  const isComplete = marketplace === undefined || given.endsWith(`@${marketplace}`);
  if (!isComplete && given.includes("@"))
    throw new UsageError(`${given} is not in the marketplace ${marketplace}.`);
  return { config: configOf(args), plugin: isComplete ? given : `${given}@${marketplace}` };
}

function names({ id, name, marketplace }: PluginInfo): object {
  return { pluginId: id, name, marketplaceName: marketplace };
}

function rowOf(plugin: PluginInfo, marketplaces: readonly MarketplaceInfo[]): object {
  const { version, installedPath, enabled, source, installPolicy, authPolicy } = plugin;
  const { type, ...place } = source ?? { type: "local", path: installedPath };
  return {
    ...names(plugin),
    version,
    installed: installedPath !== null,
    enabled,
    source: { source: type, ...place },
    marketplaceSource: marketplaces.find(({ name }) => name === plugin.marketplace)?.origin ?? undefined,
    installPolicy,
    authPolicy,
  };
}
