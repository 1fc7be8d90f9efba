// `[mcp_servers.NAME.identity]` in requirements.toml: once a file has that table, only what it lists may run.
import type { Config, Layer } from "../../config/config.ts";
import { requirementsOn } from "../../config/requirement-files.ts";
import { valueAt } from "../../config/toml.ts";
import type { McpEndpoint, McpProgram } from "../../protocol/extensions/mcp.ts";

export function readAllowLists(config: Config): Layer[] {
  return requirementsOn("mcp_servers", config);
}

export function whyNotAllowed(
  lists: readonly Layer[],
  name: string,
  transport: McpProgram | McpEndpoint,
): string | undefined {
  const [key, identity] =
    transport.type === "stdio" ? ["command", transport.command] : ["url", transport.url];
  const barring = lists.find(
    ({ table }) => valueAt(table, ["mcp_servers", name, "identity", key]) !== identity,
  );
  return barring && `${barring.source} does not list it with this ${key}`;
}
