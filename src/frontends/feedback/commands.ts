import type { Command } from "../cli/command.ts";

export const FEEDBACK_COMMANDS: readonly Command[] = [];
