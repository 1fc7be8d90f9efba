import type { Kind } from "./kind.ts";

export const SKILLS_KINDS = {} as const satisfies Record<string, Kind>;
