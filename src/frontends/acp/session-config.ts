import { isAbsolute } from "node:path";
import { type McpServer, RequestError } from "@agentclientprotocol/sdk/unstable";
import type { ConfigRequest } from "../../protocol/requests.ts";

/** What every request that opens a session has. */
export interface Workspace {
  readonly cwd: string;
  readonly additionalDirectories?: readonly string[];
  readonly mcpServers?: readonly McpServer[];
}

export function sessionConfig(defaults: ConfigRequest, workspace: Workspace): ConfigRequest {
  const { cwd, additionalDirectories = [], mcpServers = [] } = workspace;
  const relative = [cwd, ...additionalDirectories].find((path) => !isAbsolute(path));
  if (relative !== undefined)
    throw RequestError.invalidParams(undefined, `${JSON.stringify(relative)} is not an absolute path`);

  const servers = Object.fromEntries(mcpServers.map((server) => [server.name, serverSettings(server)]));
  return {
    ...defaults,
    cwd,
    extraWritableRoots: [...(defaults.extraWritableRoots ?? []), ...additionalDirectories],
    flags: { ...defaults.flags, ...(mcpServers.length > 0 && { mcp_servers: servers }) },
  };
}

function serverSettings(server: McpServer): object {
  if ("command" in server) return { command: server.command, args: server.args, env: byName(server.env) };
  if (server.type === "http") return { url: server.url, http_headers: byName(server.headers) };
  const problem = `the MCP server ${JSON.stringify(server.name)} uses ${server.type}; use stdio or http`;
  throw RequestError.invalidParams(undefined, problem);
}

function byName(pairs: readonly { name: string; value: string }[]): Record<string, string> {
  return Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
}
