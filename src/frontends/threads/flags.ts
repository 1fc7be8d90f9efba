import type { Flag } from "../cli/flag.ts";

export const THREAD_FLAGS = {} as const satisfies Record<string, Flag>;
