import type { Command } from "../cli/command.ts";

export const TUI_COMMANDS: readonly Command[] = [];
