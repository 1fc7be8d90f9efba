import type { Command } from "../cli/command.ts";

export const PLUGIN_COMMANDS: readonly Command[] = [];
