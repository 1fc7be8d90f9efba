import type { Flag } from "../cli/flag.ts";

export const PLUGIN_FLAGS = {
  marketplace: { value: "NAME", help: "The plugin's marketplace (here also -m)" },
  available: { help: "Also list the plugins that are not installed" },
  ref: { value: "REF", help: "The branch, tag or commit to fetch" },
  sparse: { value: "FOLDER", help: "Check out only FOLDER; may be repeated" },
} as const satisfies Record<string, Flag>;
