import type { Flag } from "../cli/flag.ts";

export const EXEC_SERVER_FLAGS = {
  environment: {
    value: "NAME",
    help: "Work in [environments.NAME], or in local; may be repeated, and the first is primary",
  },
} as const satisfies Record<string, Flag>;
