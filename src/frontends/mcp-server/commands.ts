import type { Command } from "../cli/command.ts";

export const MCP_SERVER_COMMANDS: readonly Command[] = [];
