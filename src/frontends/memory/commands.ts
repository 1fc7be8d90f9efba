import type { Command } from "../cli/command.ts";
import type { FlagName } from "../cli/flags.ts";

const SETTINGS: readonly FlagName[] = ["config", "profile", "enable", "disable", "cd"];

const load = () => import("./memory.ts");

export const MEMORY_COMMANDS: readonly Command[] = [
  {
    path: ["memory"],
    usage: "COMMAND",
    summary: "Work with what is remembered across threads",
    flags: [],
    operands: 0,
  },
  {
    path: ["memory", "show"],
    usage: "",
    summary: "Show the summary, its sources and the last run",
    flags: ["json", ...SETTINGS],
    operands: 0,
    load: async () => (await load()).show,
  },
  {
    path: ["memory", "run"],
    usage: "",
    summary: "Make memories now; with --all, also of threads that are not yet idle",
    flags: ["all", "json", "model", "oss", "local-provider", ...SETTINGS],
    operands: 1,
    load: async () => (await load()).run,
  },
  {
    path: ["memory", "forget"],
    usage: "(THREAD | NOTE)",
    summary: "Remove a thread's memory or a note, and all that was made from it",
    flags: ["json"],
    operands: 1,
    load: async () => (await load()).forget,
  },
  {
    path: ["memory", "clear"],
    usage: "--force",
    summary: "Remove all of Tiro's memory",
    flags: ["force"],
    operands: 0,
    load: async () => (await load()).clear,
  },
  {
    path: ["debug", "clear-memories"],
    usage: "",
    summary: "The same as tiro memory clear --force",
    flags: [],
    operands: 0,
    load: async () => (await load()).clearUnasked,
  },
];
