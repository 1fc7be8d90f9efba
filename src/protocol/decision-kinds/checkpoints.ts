import type { Kind } from "./kind.ts";

export const CHECKPOINTS_KINDS = {} as const satisfies Record<string, Kind>;
