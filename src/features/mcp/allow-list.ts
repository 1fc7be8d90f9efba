// `[mcp_servers.NAME.identity]` in requirements.toml: once a file has that table, only what it lists may run.
import { basename } from "node:path";
import type { Config, Layer } from "../../config/config.ts";
import { readLayer } from "../../config/layer.ts";
import { valueAt } from "../../config/toml.ts";
import type { McpEndpoint, McpProgram } from "../../protocol/extensions/mcp.ts";

export function readAllowLists({ sourceFiles, options }: Config): Layer[] {
  return sourceFiles
    .filter((file) => basename(file) === "requirements.toml")
    .flatMap((file) => readLayer("required", file, options.env) ?? [])
    .filter(({ table }) => "mcp_servers" in table);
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
