import { SERVED_THREAD_FLAGS } from "../acp/commands.ts";
import type { Command } from "../cli/command.ts";

export const MCP_SERVER_COMMANDS: readonly Command[] = [
  {
    path: ["mcp-server"],
    usage: "",
    summary: "Serve other agents as an MCP tool, on stdin and stdout",
    flags: SERVED_THREAD_FLAGS,
    operands: 0,
    load: async () => (await import("./serve.ts")).serveMcp,
  },
];
