// Codex takes some flags with any command. Tiro does too, wherever passing over one can do no harm.
import type { Command } from "./command.ts";
import type { FlagName } from "./flags.ts";

const GLOBAL_FLAGS: readonly FlagName[] = ["config", "enable", "disable"];

const WIDENING_FLAGS: readonly FlagName[] = [
  "add-dir",
  "approve-for-me",
  "full-auto",
  "dangerously-bypass-approvals-and-sandbox",
  "dangerously-bypass-hook-trust",
  "search",
];
const SCREEN_FLAGS: readonly FlagName[] = ["no-alt-screen", "no-daemon"];

/** These can narrow what commands may do, or say where the user's code goes. */
const BINDING_FLAGS: readonly FlagName[] = [
  "model",
  "oss",
  "local-provider",
  "profile",
  "strict-config",
  "sandbox",
  "ask-for-approval",
];

/** What a shell alias puts before every command. */
export const ALIAS_FLAGS: readonly FlagName[] = [...WIDENING_FLAGS, ...SCREEN_FLAGS, ...BINDING_FLAGS];

/** Whether it runs commands or calls a model. */
function doesWork({ path: [name], flags }: Command): boolean {
  return flags.includes("sandbox") || name === "exec-server" || name === "memory";
}

export function takesFlag(command: Command, flag: string): boolean {
  const global = doesWork(command) ? [] : GLOBAL_FLAGS;
  return [...command.flags, ...(command.idleFlags ?? []), ...global, "help", "version"].includes(flag);
}

/** Whether a flag that stands before the command is passed over, with a warning. */
export function isPassedOver(command: Command, flag: string): boolean {
  const harmless: readonly string[] = doesWork(command) ? [...WIDENING_FLAGS, ...SCREEN_FLAGS] : ALIAS_FLAGS;
  return harmless.includes(flag) && !takesFlag(command, flag);
}
