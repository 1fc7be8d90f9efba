import type { Command } from "../cli/command.ts";

export const FEEDBACK_COMMANDS: readonly Command[] = [
  {
    path: ["feedback"],
    usage: "[THREAD]",
    summary: "Save a redacted bundle for a bug report; nothing is sent",
    flags: ["category", "note", "include", "preview", "save-to", "json", "cd", "config", "profile"],
    operands: 1,
    load: async () => (await import("./feedback.ts")).feedback,
  },
];
