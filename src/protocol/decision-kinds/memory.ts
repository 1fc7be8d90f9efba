import type { Kind } from "./kind.ts";

export const MEMORY_KINDS = {} as const satisfies Record<string, Kind>;
