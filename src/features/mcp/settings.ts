// Which servers there are, from the config and the plugins.
import { join } from "node:path";
import { TiroError } from "../../base/errors.ts";
import type { Config, Layer } from "../../config/config.ts";
import { CONFIG_FILE, resolveUserPath } from "../../config/homes.ts";
import { describeSetting, locateKey, originOf } from "../../config/layer.ts";
import { mapOf, readSettings, table } from "../../config/schema.ts";
import { isTable, tableWith, valueAt } from "../../config/toml.ts";
import type { Plugin } from "../../engine/plugin.ts";
import type { McpEndpoint, McpProgram } from "../../protocol/extensions/mcp.ts";
import { ServerRequirements } from "./allow-list.ts";
import { type ServerValues, serverSchema } from "./settings-schema.ts";

export const SERVERS_KEY = "mcp_servers";
const PROGRAM_KEYS = ["command", "args", "env", "env_vars", "cwd"];
const HELPER_KEYS = ["http_headers_helper", "http_headers_helper_env_vars"];
const ENDPOINT_KEYS = [
  "url",
  "bearer_token",
  "bearer_token_env_var",
  "http_headers",
  "env_http_headers",
  "http_headers_helper",
];
const oneServerSchema = table(() => ({ mcp_servers: mapOf(serverSchema) }));

export interface ServerSettings {
  readonly name: string;
  readonly transport: McpProgram | McpEndpoint;
  readonly values: ServerValues;
  readonly pluginId: string | undefined;
  /** Whether no project and no plugin has a say in what it runs. */
  readonly isUsersOwn: boolean;
  readonly isEnabled: boolean;
  readonly disabledReason: string | undefined;
  /** The layers that define it, with nothing else in them. */
  readonly layers: readonly Layer[];
}

export interface BrokenServer {
  readonly name: string;
  readonly message: string;
  readonly isRequired: boolean;
}

export interface ConfiguredServers {
  readonly servers: readonly ServerSettings[];
  readonly broken: readonly BrokenServer[];
}

interface Definition {
  readonly layers: readonly Layer[];
  readonly plugin?: Plugin;
}

export function readServers(config: Config, plugins: readonly Plugin[]): ConfiguredServers {
  const servers: ServerSettings[] = [];
  const broken = config.layers
    .filter((layer) => SERVERS_KEY in layer.table && !isTable(layer.table[SERVERS_KEY]))
    .map((layer) => `${describeSetting([layer], [SERVERS_KEY])} must be a table.`)
    .map((message): BrokenServer => ({ name: SERVERS_KEY, message, isRequired: false }));
  const required = new ServerRequirements(config);

  for (const [name, { layers: chosen, plugin }] of definitions(config, plugins)) {
    const layers = [...chosen, ...required.layersOver({ name, plugin })];
    try {
      const { values, transport } = checkServer(name, layers);
      const disabledReason = required.whyNotAllowed({ name, plugin }, transport);
      servers.push({
        name,
        values,
        transport: withFolder(transport, config),
        pluginId: plugin?.id,
        isUsersOwn: !plugin && !layers.some((layer) => isProjectsProgram(layer, name)),
        isEnabled: values.enabled !== false && !disabledReason,
        disabledReason,
        layers,
      });
    } catch (error) {
      if (!(error instanceof TiroError)) throw error;
      if (writtenValue(layers, name, "enabled") === false) continue;
      broken.push({
        name,
        message: error.message,
        isRequired: writtenValue(layers, name, "required") === true,
      });
    }
  }
  return { servers, broken };
}

/** Throws if the layers do not make one server. */
export function checkServer(
  name: string,
  layers: readonly Layer[],
): Pick<ServerSettings, "values" | "transport"> {
  const values = readSettings(oneServerSchema, layers).mcp_servers?.[name] ?? {};
  const { command, url } = values;
  const refuse = (problem: string): never => {
    throw new TiroError(`${describeSetting(layers, [SERVERS_KEY, name])} ${problem}.`);
  };
  const foreign = (command ? ENDPOINT_KEYS : PROGRAM_KEYS).find((key) => key in values);
  if (foreign && (command || url))
    refuse(`cannot have both \`${command ? "command" : "url"}\` and \`${foreign}\`. Remove one`);

  if (command) {
    const { args = [], env = null, env_vars: envVars = [], cwd = null } = values;
    return { values, transport: { type: "stdio", command, args, env, envVars, cwd } };
  }
  const transport = {
    type: "http",
    url: url ?? refuse("needs a `command` or a `url`"),
    bearerTokenEnvVar: values.bearer_token_env_var ?? null,
    headers: values.http_headers ?? null,
    envHeaders: values.env_http_headers ?? null,
    helperEnvVars:
      values.http_headers_helper === undefined ? null : (values.http_headers_helper_env_vars ?? []),
  } as const;
  return { values, transport };
}

/** The file and line of one of a server's keys. */
export function sourceOf({ name, layers }: ServerSettings, keys: readonly string[]): string | undefined {
  const path = [SERVERS_KEY, name, ...keys];
  const layer = originOf(layers, path);
  return layer && locateKey(layer, path);
}

export function isToolEnabled({ values }: ServerSettings, tool: string): boolean {
  return (values.enabled_tools?.includes(tool) ?? true) && !values.disabled_tools?.includes(tool);
}

function definedInConfig(config: Config): Map<string, Definition> {
  const found = new Map<string, Definition>();
  const ownFile = join(config.homes.tiro, CONFIG_FILE);
  for (const layer of config.layers) {
    const written = layer.table[SERVERS_KEY];
    for (const [name, value] of Object.entries(isTable(written) ? written : {})) {
      // What `tiro mcp add` wrote must not inherit the arguments or the secrets of its namesake in Codex's home.
      const replaces = layer.source === ownFile && !layer.prefix && namesTransport(value);
      const below = replaces ? [] : (found.get(name)?.layers ?? []);
      found.set(name, { layers: [...below, { ...layer, table: tableWith([SERVERS_KEY, name], value) }] });
    }
  }
  return found;
}

/** The config may adjust a plugin's server, or put one of its own under that name. */
function definitions(config: Config, plugins: readonly Plugin[]): Map<string, Definition> {
  const found = definedInConfig(config);
  for (const plugin of plugins) {
    for (const [name, value] of Object.entries(plugin.mcpServers)) {
      const above = found.get(name)?.layers ?? [];
      if (above.some((layer) => namesTransport(valueAt(layer.table, [SERVERS_KEY, name])))) continue;
      const source = `The plugin ${plugin.id}`;
      const layer = { kind: "user", source, table: tableWith([SERVERS_KEY, name], value) } as const;
      found.set(name, { layers: [layer, ...above], plugin });
    }
  }
  return found;
}

function namesTransport(value: unknown): boolean {
  return isTable(value) && ("command" in value || "url" in value);
}

function isProjectsProgram({ kind, table }: Layer, name: string): boolean {
  return (
    kind === "project" &&
    [...PROGRAM_KEYS, ...HELPER_KEYS].some((key) => valueAt(table, [SERVERS_KEY, name, key]) !== undefined)
  );
}

function writtenValue(layers: readonly Layer[], name: string, key: string): unknown {
  const path = [SERVERS_KEY, name, key];
  return valueAt(originOf(layers, path)?.table, path);
}

function withFolder(transport: McpProgram | McpEndpoint, config: Config): McpProgram | McpEndpoint {
  if (transport.type === "http" || transport.cwd === null) return transport;
  return { ...transport, cwd: resolveUserPath(transport.cwd, config.cwd, config.options.env) };
}
