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
  /** With `program`, everything from its first operand on is a command line of its own. */
  readonly operands: number | "program";
  /** Absent for a word that only groups other commands. */
  load?(): Promise<Runner>;
}

const CONFIG_FLAGS: readonly FlagName[] = [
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

const EXEC_FLAGS: readonly FlagName[] = [
  "model",
  "image",
  "json",
  "output-last-message",
  "output-schema",
  "color",
  ...CONFIG_FLAGS,
  "ask-for-approval",
  "approve-for-me",
  "full-auto",
  "dangerously-bypass-approvals-and-sandbox",
  "local",
  "oss",
  "local-provider",
  "trust",
  "worktree",
  "skip-git-repo-check",
  "ephemeral",
  "thread-source",
  "search",
  "ignore-rules",
  "dangerously-bypass-hook-trust",
  "cyber-access-program",
];

const PROVIDER_FLAGS: readonly FlagName[] = ["provider", "config", "profile"];

const loadLogin = () => import("./login-command.ts");
const loadExec = async (): Promise<Runner> => (await import("../exec/exec.ts")).exec;

export const COMMANDS: readonly Command[] = [
  {
    path: ["exec"],
    usage: "[PROMPT]",
    summary: "Do a task and exit. With no PROMPT, or with -, it is read from stdin",
    flags: EXEC_FLAGS,
    operands: 1,
    load: loadExec,
  },
  {
    path: ["exec", "resume"],
    usage: "(THREAD | --last) [PROMPT]",
    summary: "Go on with a stored thread",
    flags: ["last", "all", ...EXEC_FLAGS],
    operands: 2,
    load: loadExec,
  },
  {
    path: ["exec", "fork"],
    usage: "(THREAD | --last) [PROMPT]",
    summary: "Go on with a copy of a stored thread",
    flags: ["last", "all", ...EXEC_FLAGS],
    operands: 2,
    load: loadExec,
  },
  {
    path: ["why"],
    usage: "[THREAD]",
    summary: "Show who decided what in a thread; by default, this folder's latest",
    flags: ["turn", "json", "cd", "color"],
    operands: 1,
    load: async () => (await import("../why/why.ts")).why,
  },
  {
    path: ["models"],
    usage: "",
    summary: "List a provider's models, with their windows and prices",
    flags: ["json", ...PROVIDER_FLAGS],
    operands: 0,
    load: async () => (await import("./models-command.ts")).modelsCommand,
  },
  {
    path: ["login"],
    usage: "",
    summary: "Save an API key; by default, OpenAI's",
    flags: ["with-api-key", "device-auth", "with-access-token", ...PROVIDER_FLAGS],
    operands: 0,
    load: async () => (await loadLogin()).login,
  },
  {
    path: ["login", "status"],
    usage: "",
    summary: "Show whether there is a key",
    flags: PROVIDER_FLAGS,
    operands: 0,
    load: async () => (await loadLogin()).loginStatus,
  },
  {
    path: ["logout"],
    usage: "",
    summary: "Remove the saved keys, or one provider's",
    flags: PROVIDER_FLAGS,
    operands: 0,
    load: async () => (await loadLogin()).logout,
  },
  { path: ["execpolicy"], usage: "COMMAND", summary: "Work with rule files", flags: [], operands: 0 },
  {
    path: ["execpolicy", "check"],
    usage: "--rules FILE COMMAND...",
    summary: "Show which rules match a command",
    flags: ["rules", "pretty", "resolve-host-executables"],
    operands: "program",
    load: async () => (await import("./execpolicy-command.ts")).execpolicyCheck,
  },
  {
    path: ["doctor"],
    usage: "",
    summary: "Check the config, the key and the sandbox, and say how to fix what fails",
    flags: ["json", "color", ...CONFIG_FLAGS],
    operands: 0,
    load: async () => (await import("./doctor-command.ts")).doctorCommand,
  },
  {
    path: ["sandbox"],
    usage: "-- COMMAND...",
    summary: "Run a command in the sandbox",
    flags: [...CONFIG_FLAGS, "include-managed-config"],
    operands: "program",
    load: async () => (await import("./sandbox-command.ts")).sandboxCommand,
  },
];

export const COMMAND_ALIASES: ReadonlyMap<string, string> = new Map([["e", "exec"]]);
