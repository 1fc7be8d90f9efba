import type { Flag } from "../cli/flag.ts";

export const REVIEW_FLAGS = {} as const satisfies Record<string, Flag>;
