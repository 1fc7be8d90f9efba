import type { Command } from "../cli/command.ts";

export const MCP_COMMANDS: readonly Command[] = [];
