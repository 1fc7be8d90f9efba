import type { Kind } from "./kind.ts";

export const HOOKS_KINDS = {} as const satisfies Record<string, Kind>;
