import type { Command } from "../cli/command.ts";

export const EXEC_SERVER_COMMANDS: readonly Command[] = [
  {
    path: ["exec-server"],
    usage: "",
    summary: "Let a Tiro on another machine work on this one, over stdin and stdout",
    flags: [],
    operands: 0,
    load: async () => (await import("./exec-server.ts")).execServer,
  },
];
