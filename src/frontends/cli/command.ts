import type { Engine } from "../../engine/engine.ts";
import type { Arguments } from "./arguments.ts";
import type { FlagName } from "./flags.ts";

/** Resolves with the exit code. */
export type Runner = (args: Arguments, engine: Engine) => Promise<number>;

export interface Command {
  /** The words that select it, after `tiro`. */
  readonly path: readonly string[];
  readonly usage: string;
  readonly summary: string;
  readonly flags: readonly FlagName[];
  /** Codex takes these here too. They change nothing, and the help leaves them out. */
  readonly idleFlags?: readonly FlagName[];
  /** With `program`, everything from its first operand on is a command line of its own. */
  readonly operands: number | "program";
  /** Absent for a word that only groups other commands. */
  load?(): Promise<Runner>;
}

export const CONFIG_FLAGS: readonly FlagName[] = [
  "config",
  "profile",
  "enable",
  "disable",
  "strict-config",
  "ignore-user-config",
  "cd",
  "sandbox",
  "permission-profile",
  "add-dir",
];

/** Where, on which model and with which permissions a thread starts: the same in `exec` and the terminal UI. */
export const START_FLAGS: readonly FlagName[] = [
  ...CONFIG_FLAGS,
  "environment",
  "ask-for-approval",
  "approve-for-me",
  "full-auto",
  "dangerously-bypass-approvals-and-sandbox",
  "local",
  "oss",
  "local-provider",
  "trust",
  "worktree",
];
