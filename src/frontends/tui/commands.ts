// These commands have no `load`: cli.ts starts them itself, since they must not wait for the engine.
import { type Command, START_FLAGS } from "../cli/command.ts";
import type { FlagName } from "../cli/flags.ts";

const UI_FLAGS: readonly FlagName[] = [
  "model",
  "image",
  ...START_FLAGS,
  "max-tokens",
  "max-cost",
  "max-steps",
  "ephemeral",
  "search",
  "ignore-rules",
  "dangerously-bypass-hook-trust",
  "remote",
  "remote-auth-token-env",
  "no-alt-screen",
  "no-daemon",
];

const PICKING_FLAGS: readonly FlagName[] = ["last", "all", "include-non-interactive", ...UI_FLAGS];

/** What runs when no command is named. */
export const ROOT_COMMAND: Command = {
  path: [],
  usage: "[PROMPT]",
  summary: "Tiro, a local coding agent. With no command, it opens the terminal UI",
  flags: UI_FLAGS,
  operands: 1,
};

const PICKING_COMMANDS: readonly Command[] = [
  {
    path: ["resume"],
    usage: "[THREAD | --last] [PROMPT]",
    summary: "Go on with a stored thread in the terminal UI; by default, pick one",
    flags: PICKING_FLAGS,
    operands: 2,
  },
  {
    path: ["fork"],
    usage: "[THREAD | --last] [PROMPT]",
    summary: "The same, with a copy of the thread",
    flags: PICKING_FLAGS,
    operands: 2,
  },
  {
    path: ["agents"],
    usage: "",
    summary: "See what the daemon's threads are doing, and open one",
    flags: UI_FLAGS,
    operands: 0,
  },
];

export const COMPLETION_COMMAND: Command = {
  path: ["completion"],
  usage: "[SHELL]",
  summary: "Print the completions for bash (the default), zsh, fish, powershell or elvish",
  flags: [],
  operands: 1,
};

export const TUI_COMMANDS: readonly Command[] = [...PICKING_COMMANDS, COMPLETION_COMMAND];

export function opensUi(command: Command): boolean {
  return command === ROOT_COMMAND || PICKING_COMMANDS.includes(command);
}
