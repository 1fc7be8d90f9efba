import type { Flag } from "../cli/flag.ts";

export const FEEDBACK_FLAGS = {} as const satisfies Record<string, Flag>;
