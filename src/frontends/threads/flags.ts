import type { Flag } from "../cli/flag.ts";

export const THREAD_FLAGS = {
  archived: { help: "List the archived threads instead" },
  content: { help: "Search every message too, which reads the threads whole" },
  limit: { value: "N", help: "List at most N threads; the default is 25" },
  cursor: { value: "CURSOR", help: "Go on from where the page before ended" },
  bundled: { help: "Print only the catalog that comes with Tiro, and ask no server" },
} as const satisfies Record<string, Flag>;
