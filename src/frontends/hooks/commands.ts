import { CONFIG_FLAGS, type Command } from "../cli/command.ts";

export const HOOKS_COMMANDS: readonly Command[] = [
  { path: ["hooks"], usage: "COMMAND", summary: "Review and trust hooks", flags: [], operands: 0 },
  {
    path: ["hooks", "list"],
    usage: "",
    summary: "List the hooks that apply in this folder, and whether each is trusted",
    flags: ["json", ...CONFIG_FLAGS],
    operands: 0,
    load: async () => (await import("./hooks.ts")).listHooks,
  },
  {
    path: ["hooks", "trust"],
    usage: "(N... | --all)",
    summary: "Trust hooks as they are now, by their numbers in the list",
    flags: ["all", "json", ...CONFIG_FLAGS],
    operands: Number.POSITIVE_INFINITY,
    load: async () => (await import("./hooks.ts")).trustHooks,
  },
];
