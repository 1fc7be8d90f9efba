import type { Flag } from "../cli/flag.ts";

export const TUI_FLAGS = {} as const satisfies Record<string, Flag>;
