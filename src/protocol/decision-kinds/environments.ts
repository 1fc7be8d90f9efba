import type { Kind } from "./kind.ts";

export const ENVIRONMENTS_KINDS = {} as const satisfies Record<string, Kind>;
