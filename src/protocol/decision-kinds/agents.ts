import type { Kind } from "./kind.ts";

export const AGENTS_KINDS = {} as const satisfies Record<string, Kind>;
