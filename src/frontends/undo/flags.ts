import type { Flag } from "../cli/flag.ts";

export const UNDO_FLAGS = {
  stat: { help: "Only count the changed lines of each file" },
  "to-turn": { value: "N", help: "Go back to before turn N, counted from 1" },
  "dry-run": { help: "Say what would change, and change nothing" },
} as const satisfies Record<string, Flag>;
