import type { Command } from "../cli/command.ts";

export const ACP_COMMANDS: readonly Command[] = [];
