import type { Kind } from "./kind.ts";

export const PLUGINS_KINDS = {} as const satisfies Record<string, Kind>;
