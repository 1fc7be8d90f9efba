// `tiro mcp list` and `tiro mcp get`, in Codex's formats.
import { TiroError } from "../../base/errors.ts";
import { printableLine } from "../../base/printable.ts";
import type { Engine } from "../../engine/engine.ts";
import type { McpAuthStatus, McpServerConfig } from "../../protocol/extensions/mcp.ts";
import type { Arguments } from "../cli/arguments.ts";
import { configRequest } from "../cli/config-request.ts";
import { printWarning } from "../terminal-text.ts";
import { say, serverName } from "./shared.ts";

const AUTH: Readonly<Record<McpAuthStatus, { readonly json: string; readonly text: string }>> = {
  unknown: { json: "unknown", text: "Unknown" },
  unsupported: { json: "unsupported", text: "Unsupported" },
  notLoggedIn: { json: "not_logged_in", text: "Not logged in" },
  bearerToken: { json: "bearer_token", text: "Bearer token" },
  oAuth: { json: "o_auth", text: "OAuth" },
};
const COLUMNS = {
  stdio: ["Name", "Command", "Args", "Env", "Cwd", "Status", "Auth"],
  http: ["Name", "Url", "Bearer Token Env Var", "Status", "Auth"],
};

export async function list(args: Arguments, engine: Engine): Promise<number> {
  const servers = await readServers(args, engine);
  if (args.has("json"))
    return printJson(
      servers.map((server) => ({ ...jsonOf(server), auth_status: AUTH[server.authStatus].json })),
    );
  const tables = Object.entries(COLUMNS).flatMap(([type, heads]) => {
    const rows = servers.filter(({ transport }) => transport.type === type).map(rowOf);
    return rows.length > 0 ? [aligned([heads, ...rows])] : [];
  });
  say(tables.join("\n\n") || "No MCP servers are configured. Add one with: tiro mcp add NAME -- COMMAND");
  return 0;
}

export async function get(args: Arguments, engine: Engine): Promise<number> {
  const name = serverName(args);
  const server = (await readServers(args, engine)).find((other) => other.name === name);
  if (!server) throw new TiroError(`No MCP server named '${name}' found. To see them, run: tiro mcp list`);
  if (args.has("json"))
    return printJson({
      ...jsonOf(server),
      enabled_tools: server.enabledTools,
      disabled_tools: server.disabledTools,
    });

  const fields = {
    enabled: server.isEnabled,
    disabled_reason: server.disabledReason,
    enabled_tools: server.enabledTools?.join(", "),
    disabled_tools: server.disabledTools?.join(", "),
    ...transportFields(server),
    startup_timeout_sec: server.startupTimeoutSec,
    tool_timeout_sec: server.toolTimeoutSec,
  };
  const lines = Object.entries(fields).flatMap(([key, value]) =>
    value === null || value === undefined ? [] : [`  ${key}: ${value}`],
  );
  say([name, ...lines, `  remove: tiro mcp remove ${name}`].map(printableLine).join("\n"));
  return 0;
}

async function readServers(args: Arguments, engine: Engine): Promise<McpServerConfig[]> {
  const { servers, warnings } = await engine.request("listMcpServers", { config: configRequest(args) });
  for (const warning of warnings) printWarning(warning);
  return servers.sort((a, b) => (a.name < b.name ? -1 : 1));
}

function printJson(value: unknown): number {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
  return 0;
}

function jsonOf(server: McpServerConfig): object {
  const { name, transport: way } = server;
  const transport =
    way.type === "stdio"
      ? {
          type: "stdio",
          command: way.command,
          args: way.args,
          env: way.env,
          env_vars: way.envVars,
          cwd: way.cwd,
        }
      : {
          type: "streamable_http",
          url: way.url,
          bearer_token_env_var: way.bearerTokenEnvVar,
          http_headers: way.headers,
          env_http_headers: way.envHeaders,
          http_headers_helper_env_vars: way.helperEnvVars ?? [],
          http_headers_helper: way.helperEnvVars && "<redacted>",
        };
  return {
    name,
    enabled: server.isEnabled,
    disabled_reason: server.disabledReason,
    transport,
    startup_timeout_sec: server.startupTimeoutSec,
    tool_timeout_sec: server.toolTimeoutSec,
  };
}

/** Values that may be secret are masked. */
function transportFields({ transport }: McpServerConfig): Record<string, string> {
  const masked = (names: readonly string[]): string => names.map((name) => `${name}=*****`).join(", ") || "-";
  if (transport.type === "stdio") {
    const { command, args, cwd, env, envVars } = transport;
    const variables = masked([...Object.keys(env ?? {}), ...envVars]);
    return { transport: "stdio", command, args: args.join(" ") || "-", cwd: cwd ?? "-", env: variables };
  }
  const fromVariables = Object.entries(transport.envHeaders ?? {}).map((pair) => pair.join("="));
  return {
    transport: "streamable_http",
    url: transport.url,
    bearer_token_env_var: transport.bearerTokenEnvVar ?? "-",
    http_headers: masked(Object.keys(transport.headers ?? {})),
    env_http_headers: fromVariables.join(", ") || "-",
  };
}

function rowOf(server: McpServerConfig): string[] {
  const { command, args, env, cwd, url, bearer_token_env_var } = transportFields(server);
  const how = [command, args, env, cwd, url, bearer_token_env_var].filter((cell) => cell !== undefined);
  const off = server.disabledReason ? `disabled: ${server.disabledReason}` : "disabled";
  return [server.name, ...how, server.isEnabled ? "enabled" : off, AUTH[server.authStatus].text].map(
    printableLine,
  );
}

function aligned(rows: readonly (readonly string[])[]): string {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widthOf(column)))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
