import type { Kind } from "./kind.ts";

export const FEEDBACK_KINDS = {} as const satisfies Record<string, Kind>;
