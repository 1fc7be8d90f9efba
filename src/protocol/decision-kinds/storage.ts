import type { Kind } from "./kind.ts";

export const STORAGE_KINDS = {} as const satisfies Record<string, Kind>;
