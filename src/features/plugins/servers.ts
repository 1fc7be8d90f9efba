// Turns an entry of a plugin's `.mcp.json` into a table as in `[mcp_servers]`.
import { TiroError } from "../../base/errors.ts";
import { shellJoin } from "../../base/text.ts";
import type { Config } from "../../config/config.ts";
import { isTable, type Table } from "../../config/toml.ts";
import { within } from "./files.ts";

const VARIABLE = /\$\{(\w+)(?::-([^}]*))?\}/g;
const BEARER_VARIABLE = /^Bearer \$\{(\w+)\}$/;

interface Folders {
  readonly root: string;
  readonly dataFolder: string;
}

export function serverSettings(written: unknown, folders: Folders, config: Config): Table {
  if (!isTable(written)) throw new TiroError("It must be an object.");
  const { type, headers, headersHelper, description: _description, ...fields } = written;
  const { http_headers_helper: helper = headersHelper, ...rest } = fields;
  if (type === "sse" || type === "ws")
    throw new TiroError(`Tiro does not speak the ${type} transport. Ask its author for streamable HTTP.`);

  const own = pluginVariables(folders);
  const places = { ...own, CLAUDE_PROJECT_DIR: config.project.root };
  const settings = expand(
    { ...headerSettings(headers), ...rest },
    { ...config.options.env, ...places },
  ) as Table;
  if (helper !== undefined) return { ...helperSettings(helper, places), ...settings };
  return typeof settings.command === "string"
    ? withinPlugin(settings, settings.command, folders.root, own)
    : settings;
}

function pluginVariables({ root, dataFolder }: Folders): Record<string, string> {
  return {
    PLUGIN_ROOT: root,
    CLAUDE_PLUGIN_ROOT: root,
    PLUGIN_DATA: dataFolder,
    CLAUDE_PLUGIN_DATA: dataFolder,
  };
}

/** A token stays in its variable, where the MCP client can say that it is missing. */
function headerSettings(headers: unknown): Table {
  if (!isTable(headers)) return {};
  const { Authorization: authorization, ...others } = headers;
  const variable = typeof authorization === "string" ? BEARER_VARIABLE.exec(authorization)?.[1] : undefined;
  return variable ? { bearer_token_env_var: variable, http_headers: others } : { http_headers: headers };
}

/** The shell fills in a helper's variables itself, so that no value is ever taken for a command. */
function helperSettings(script: unknown, places: Readonly<Record<string, string>>): Table {
  if (typeof script !== "string") throw new TiroError("Its helper for headers must be a string.");
  const names = [...new Set([...script.matchAll(VARIABLE)].map(([, name = ""]) => name))];
  const exports = Object.entries(places)
    .filter(([name]) => names.includes(name))
    .map(([name, path]) => `export ${name}=${shellJoin([path])}; `);
  return {
    http_headers_helper: exports.join("") + script,
    http_headers_helper_env_vars: names.filter((name) => !Object.hasOwn(places, name)),
  };
}

/** A variable that is not set stays as it is written, since it may be meant for a shell. */
function expand(value: unknown, variables: Readonly<Record<string, string | undefined>>): unknown {
  if (Array.isArray(value)) return value.map((item) => expand(item, variables));
  if (isTable(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, expand(item, variables)]));
  if (typeof value !== "string") return value;
  return value.replace(VARIABLE, (whole, name: string, fallback?: string) => {
    const set = Object.hasOwn(variables, name) ? variables[name] : undefined;
    return set || (fallback ?? set ?? whole);
  });
}

/** A relative program or folder is the plugin's own, never the project's. */
function withinPlugin(settings: Table, command: string, root: string, variables: Table): Table {
  const { args, cwd, env } = settings;
  for (const word of [command, ...(Array.isArray(args) ? args : [])])
    if (typeof word === "string" && word.startsWith(`${root}/`)) within(root, word);
  return {
    ...settings,
    command: /^[^/].*\//.test(command) ? within(root, command) : command,
    ...(typeof cwd === "string" && { cwd: within(root, cwd) }),
    env: { ...variables, ...(isTable(env) && env) },
  };
}
