import type { Command } from "../cli/command.ts";

export const HOOKS_COMMANDS: readonly Command[] = [];
