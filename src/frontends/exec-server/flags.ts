import type { Flag } from "../cli/flag.ts";

export const EXEC_SERVER_FLAGS = {} as const satisfies Record<string, Flag>;
