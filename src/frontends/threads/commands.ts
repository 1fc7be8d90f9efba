import type { Command } from "../cli/command.ts";

export const THREAD_COMMANDS: readonly Command[] = [];
