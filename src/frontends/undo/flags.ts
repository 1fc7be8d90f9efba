import type { Flag } from "../cli/flag.ts";

export const UNDO_FLAGS = {} as const satisfies Record<string, Flag>;
