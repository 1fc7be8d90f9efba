import type { Command } from "../cli/command.ts";

export const MEMORY_COMMANDS: readonly Command[] = [];
