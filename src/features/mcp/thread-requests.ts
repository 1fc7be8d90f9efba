import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import { anyTable } from "../../config/schema.ts";
import type { McpThreadRequests } from "../../protocol/extensions/mcp.ts";
import type { Handlers } from "../../protocol/requester.ts";
import type { Servers } from "./servers.ts";
import { askServer, readStatus } from "./status.ts";

export const STATUS_QUERY = {
  name: v.optional(v.string()),
  detail: v.optional(v.picklist(["known", "tools", "full"])),
};
export const RESOURCE_QUERY = { server: v.string(), uri: v.string() };

interface Access {
  /** Undefined while the thread has had no server. */
  inUse(): Servers | undefined;
  servers(): Promise<Servers>;
  reload(): Promise<void>;
}

export function threadHandlers({ inUse, servers, reload }: Access): Handlers<McpThreadRequests, unknown> {
  return {
    readMcpStatus: {
      params: v.object(STATUS_QUERY),
      run: async (query) => readStatus(await servers(), query),
    },
    watchMcpServers: {
      params: v.object({ since: v.optional(v.number()) }),
      async run({ since }) {
        const revision = await inUse()?.nextRevision(since);
        return revision === undefined ? null : { revision, servers: await readStatus(await servers(), {}) };
      },
    },
    readMcpResource: {
      params: v.object(RESOURCE_QUERY),
      run: async ({ server, uri }) => readResource(await servers(), server, uri),
    },
    callMcpTool: {
      params: v.object({ server: v.string(), tool: v.string(), arguments: v.optional(anyTable) }),
      async run(params) {
        const server = (await servers()).named(params.server);
        return askServer(server, (connection, caller) => {
          const tool = server.tools.find(({ name }) => name === params.tool);
          if (!tool) throw new TiroError(`it has no tool named ${params.tool} that is on`);
          return connection.callTool(tool, { ...params.arguments }, caller);
        });
      },
    },
    reloadMcpServers: { params: v.object({}), run: () => reload().then(() => null) },
  };
}

export async function readResource(
  servers: Servers,
  name: string,
  uri: string,
): Promise<{ contents: readonly unknown[] }> {
  return {
    contents: await askServer(servers.named(name), (connection, caller) =>
      connection.readResource(uri, caller),
    ),
  };
}
