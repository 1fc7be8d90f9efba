import type { Kind } from "./kind.ts";

export const GOALS_KINDS = {} as const satisfies Record<string, Kind>;
