import { describeError, TiroError } from "../../base/errors.ts";
import type { Homes } from "../../config/config.ts";
import type { McpServerStatus, McpThreadRequests } from "../../protocol/extensions/mcp.ts";
import type { Caller, ResourceKind } from "./caller.ts";
import type { Connection } from "./connection.ts";
import { authStatusOf } from "./saved-login.ts";
import type { Server } from "./server.ts";
import type { Servers } from "./servers.ts";

const MAX_PAGES = 50;

type Query = McpThreadRequests["readMcpStatus"]["params"];

export function readStatus(servers: Servers, { name, detail = "known" }: Query): Promise<McpServerStatus[]> {
  const { homes } = servers.place();
  const chosen = servers.all.filter((server) => name === undefined || server.name === name);
  return Promise.all(chosen.map((server) => statusOf(server, detail, homes)));
}

/** Makes a request for the front end, which only the server's own time limit ends. */
export async function askServer<Result>(
  server: Server,
  work: (connection: Connection, caller: Caller) => Promise<Result>,
): Promise<Result> {
  const caller = { signal: new AbortController().signal };
  try {
    return await server.use(caller, (connection) => work(connection, caller));
  } catch (error) {
    throw new TiroError(`The MCP server ${server.name} failed: ${describeError(error)}.`);
  }
}

async function statusOf(server: Server, detail: Query["detail"], homes: Homes): Promise<McpServerStatus> {
  if (detail !== "known") await server.start();
  const { name, settings, state, error, listing, tools } = server;
  const list = async (kind: ResourceKind): Promise<unknown[]> =>
    // A server may have resources and no method for templates.
    detail === "full" && state === "connected" ? allResources(server, kind).catch(() => []) : [];
  const authStatus = state === "authenticationRequired" ? "notLoggedIn" : authStatusOf(homes, settings);
  return {
    name,
    pluginId: settings.pluginId ?? null,
    httpOrigin: settings.transport.type === "http" ? new URL(settings.transport.url).origin : null,
    state,
    error: error ?? null,
    authStatus,
    serverInfo: listing?.serverInfo ?? null,
    capabilities: listing?.capabilities ?? null,
    tools,
    resources: await list("resources"),
    resourceTemplates: await list("resourceTemplates"),
  };
}

function allResources(server: Server, kind: ResourceKind): Promise<unknown[]> {
  return askServer(server, async (connection, caller) => {
    const pages = [await connection.listResources(kind, undefined, caller)];
    while (pages.at(-1)?.nextCursor && pages.length < MAX_PAGES)
      pages.push(await connection.listResources(kind, pages.at(-1)?.nextCursor, caller));
    return pages.flatMap(({ entries }) => entries);
  });
}
