import type { Kind } from "./kind.ts";

export const REVIEW_KINDS = {} as const satisfies Record<string, Kind>;
