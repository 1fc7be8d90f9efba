import { ACP_COMMANDS } from "../acp/commands.ts";
import { APP_SERVER_COMMANDS } from "../app-server/commands.ts";
import { EXEC_SERVER_COMMANDS } from "../exec-server/commands.ts";
import { FEEDBACK_COMMANDS } from "../feedback/commands.ts";
import { HOOKS_COMMANDS } from "../hooks/commands.ts";
import { MCP_COMMANDS } from "../mcp/commands.ts";
import { MCP_SERVER_COMMANDS } from "../mcp-server/commands.ts";
import { MEMORY_COMMANDS } from "../memory/commands.ts";
import { PLUGIN_COMMANDS } from "../plugin/commands.ts";
import { reviewCommands } from "../review/commands.ts";
import { THREAD_COMMANDS } from "../threads/commands.ts";
import { TUI_COMMANDS } from "../tui/commands.ts";
import { UNDO_COMMANDS } from "../undo/commands.ts";
import { CONFIG_FLAGS, type Command, type Runner, START_FLAGS } from "./command.ts";
import type { FlagName } from "./flags.ts";

/** Those of `exec` that mean nothing to a review. */
const TASK_FLAGS: readonly FlagName[] = ["image", "output-schema", "plan", "goal", "check", "goal-budget"];

const EXEC_FLAGS: readonly FlagName[] = [
  "model",
  "image",
  "json",
  "output-last-message",
  "output-schema",
  "plan",
  "goal",
  "check",
  "goal-budget",
  "color",
  ...START_FLAGS,
  "skip-git-repo-check",
  "max-tokens",
  "max-cost",
  "max-steps",
  "ephemeral",
  "thread-source",
  "search",
  "ignore-rules",
  "dangerously-bypass-hook-trust",
  "cyber-access-program",
  "remote",
  "remote-auth-token-env",
];

const PROVIDER_FLAGS: readonly FlagName[] = ["provider", "config", "profile"];
const FEATURES_FLAGS: readonly FlagName[] = ["config", "profile", "enable", "disable", "cd"];

const loadFeatures = () => import("./features-command.ts");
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
    flags: ["last", "all", "resume-goal", ...EXEC_FLAGS],
    operands: 2,
    load: loadExec,
  },
  {
    path: ["exec", "fork"],
    usage: "(THREAD | --last) [PROMPT]",
    summary: "Go on with a copy of a stored thread",
    flags: ["last", "all", "resume-goal", ...EXEC_FLAGS],
    operands: 2,
    load: loadExec,
  },
  ...TUI_COMMANDS,
  ...THREAD_COMMANDS,
  ...UNDO_COMMANDS,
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
  { path: ["features"], usage: "COMMAND", summary: "Turn features on and off", flags: [], operands: 0 },
  {
    path: ["features", "list"],
    usage: "",
    summary: "List the features, and whether each is on",
    flags: FEATURES_FLAGS,
    operands: 0,
    load: async () => (await loadFeatures()).listFeatures,
  },
  {
    path: ["features", "enable"],
    usage: "FEATURE",
    summary: "Turn a feature on in your config",
    flags: FEATURES_FLAGS,
    operands: 1,
    load: async () => (await loadFeatures()).switchFeature,
  },
  {
    path: ["features", "disable"],
    usage: "FEATURE",
    summary: "Turn a feature off in your config",
    flags: FEATURES_FLAGS,
    operands: 1,
    load: async () => (await loadFeatures()).switchFeature,
  },
  ...reviewCommands(EXEC_FLAGS.filter((flag) => !TASK_FLAGS.includes(flag))),
  ...MEMORY_COMMANDS,
  ...FEEDBACK_COMMANDS,
  ...PLUGIN_COMMANDS,
  ...MCP_COMMANDS,
  ...HOOKS_COMMANDS,
  ...APP_SERVER_COMMANDS,
  ...ACP_COMMANDS,
  ...MCP_SERVER_COMMANDS,
  ...EXEC_SERVER_COMMANDS,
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
    flags: ["json", "summary", "all", "ascii", "network-only", "color", "no-color", ...CONFIG_FLAGS],
    operands: 0,
    load: async () => (await import("./doctor-command.ts")).doctorCommand,
  },
  {
    path: ["sandbox"],
    usage: "-- COMMAND...",
    summary: "Run a command in the sandbox",
    flags: CONFIG_FLAGS,
    idleFlags: ["include-managed-config"],
    operands: "program",
    load: async () => (await import("./sandbox-command.ts")).sandboxCommand,
  },
];

export const COMMAND_ALIASES: ReadonlyMap<string, string> = new Map([["e", "exec"]]);
