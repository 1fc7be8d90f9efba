import type { Command } from "../cli/command.ts";

export const EXEC_SERVER_COMMANDS: readonly Command[] = [];
