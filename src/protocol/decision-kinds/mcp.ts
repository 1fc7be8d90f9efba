import type { Kind } from "./kind.ts";

export const MCP_KINDS = {} as const satisfies Record<string, Kind>;
