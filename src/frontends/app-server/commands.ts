import type { Command } from "../cli/command.ts";

export const APP_SERVER_COMMANDS: readonly Command[] = [];
