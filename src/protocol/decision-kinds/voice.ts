import type { Kind } from "./kind.ts";

export const VOICE_KINDS = {} as const satisfies Record<string, Kind>;
