import type { Kind } from "./kind.ts";

export const PLAN_KINDS = {} as const satisfies Record<string, Kind>;
