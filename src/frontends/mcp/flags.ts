import type { Flag } from "../cli/flag.ts";

export const MCP_FLAGS = {} as const satisfies Record<string, Flag>;
