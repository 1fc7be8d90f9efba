import { CONFIG_FLAGS, type Command } from "../cli/command.ts";
import type { FlagName } from "../cli/flags.ts";

/** They set the defaults of every thread that a client opens. */
export const SERVED_THREAD_FLAGS: readonly FlagName[] = [
  "model",
  ...CONFIG_FLAGS,
  "ask-for-approval",
  "approve-for-me",
  "oss",
  "local-provider",
  "max-tokens",
  "max-cost",
  "max-steps",
];

export const ACP_COMMANDS: readonly Command[] = [
  {
    path: ["acp"],
    usage: "",
    summary: "Serve an editor over the Agent Client Protocol, on stdin and stdout",
    flags: SERVED_THREAD_FLAGS.filter((flag) => flag !== "cd"),
    operands: 0,
    load: async () => (await import("./serve.ts")).serveAcp,
  },
];
