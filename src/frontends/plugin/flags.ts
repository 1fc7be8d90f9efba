import type { Flag } from "../cli/flag.ts";

export const PLUGIN_FLAGS = {} as const satisfies Record<string, Flag>;
