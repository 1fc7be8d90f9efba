import type { Command } from "../cli/command.ts";

export const UNDO_COMMANDS: readonly Command[] = [];
