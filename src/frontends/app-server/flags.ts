import type { Flag } from "../cli/flag.ts";

export const APP_SERVER_FLAGS = {} as const satisfies Record<string, Flag>;
