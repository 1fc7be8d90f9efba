// `/mcp`.
import type { McpServerStatus, McpState } from "../../protocol/extensions/mcp.ts";
import type { CommandResult } from "../../protocol/thread-requests.ts";
import type { Servers } from "./servers.ts";
import { readStatus } from "./status.ts";

const NONE = "No MCP server is configured. Add one with: tiro mcp add NAME -- COMMAND";
const LONGEST_SUMMARY = 100;
const STATES: Readonly<Record<McpState, string>> = {
  notStarted: "starts when needed",
  starting: "starting",
  connected: "connected",
  authenticationRequired: "not logged in",
  failed: "failed",
  disabled: "off",
};

export async function mcpCommand(
  argument: string,
  servers: Servers,
  reload: () => Promise<void>,
): Promise<CommandResult> {
  const word = argument.trim();
  if (word === "reload") await reload();
  const name = word && word !== "reload" ? servers.named(word).name : undefined;
  const statuses = await readStatus(servers, { name });
  const lines = statuses.flatMap((status) => [
    summaryOf(status),
    ...(name ? status.tools.map(toolLine) : []),
  ]);
  return { type: "text", text: lines.join("\n") || NONE };
}

function summaryOf({ name, pluginId, state, tools, error }: McpServerStatus): string {
  const count = tools.length > 0 ? `, ${tools.length} ${tools.length === 1 ? "tool" : "tools"}` : "";
  return `${name}${pluginId ? ` (${pluginId})` : ""}: ${STATES[state]}${count}${error ? `\n  ${error}` : ""}`;
}

function toolLine({ name, description }: McpServerStatus["tools"][number]): string {
  const summary =
    typeof description === "string" && description.trim().split("\n", 1).join().slice(0, LONGEST_SUMMARY);
  return summary ? `  ${name}: ${summary}` : `  ${name}`;
}
