import type { Command } from "../cli/command.ts";

export const REVIEW_COMMANDS: readonly Command[] = [];
