import { CONFIG_FLAGS, type Command } from "../cli/command.ts";
import type { FlagName } from "../cli/flags.ts";
import { APP_SERVER_FLAGS } from "./flags.ts";

export const APP_SERVER_COMMANDS: readonly Command[] = [
  {
    path: ["app-server"],
    usage: "",
    summary: "Serve editors and other programs over Codex's app-server protocol",
    flags: [...(Object.keys(APP_SERVER_FLAGS) as FlagName[]), "model", "environment", ...CONFIG_FLAGS],
    operands: 0,
    load: async () => (await import("./serve.ts")).serve,
  },
];
