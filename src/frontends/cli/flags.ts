// Every flag of the command line. Parsing and help both come from this table.
import { SANDBOX_MODES } from "../../protocol/policies.ts";
import { APP_SERVER_FLAGS } from "../app-server/flags.ts";
import { EXEC_SERVER_FLAGS } from "../exec-server/flags.ts";
import { FEEDBACK_FLAGS } from "../feedback/flags.ts";
import { MCP_FLAGS } from "../mcp/flags.ts";
import { PLUGIN_FLAGS } from "../plugin/flags.ts";
import { REVIEW_FLAGS } from "../review/flags.ts";
import { THREAD_FLAGS } from "../threads/flags.ts";
import { TUI_FLAGS } from "../tui/flags.ts";
import { UNDO_FLAGS } from "../undo/flags.ts";
import type { Flag } from "./flag.ts";

export const FLAGS = {
  config: { short: "c", value: "KEY=VALUE", help: "Set a config key; the value is TOML, or else plain text" },
  profile: { short: "p", value: "NAME", help: "Add the config profile NAME" },
  enable: { value: "FEATURE", help: "Turn a feature on" },
  disable: { value: "FEATURE", help: "Turn a feature off" },
  "strict-config": { help: "Treat an unknown config key as an error" },
  "ignore-user-config": { help: "Skip the user's config.toml" },
  search: { help: "Let the model search the live web" },
  cd: { short: "C", value: "DIR", help: "Work in DIR" },
  sandbox: { short: "s", value: Object.values(SANDBOX_MODES), help: "What commands may do" },
  "permission-profile": { short: "P", value: "NAME", help: "Use the permission profile NAME" },
  "add-dir": { value: "DIR", help: "Make DIR writable too" },

  model: { short: "m", value: "MODEL", help: "The model to use; PROVIDER/MODEL also picks the provider" },
  local: {
    value: "[MODEL]",
    valueLooksLike: /\.gguf$|^[\w.-]+\/[\w.-]+(:\w+)?$/i,
    help: "Run an open model inside Tiro: a .gguf file, or OWNER/NAME on Hugging Face",
  },
  oss: { help: "Use Ollama or LM Studio, whichever is running" },
  "local-provider": { value: ["ollama", "lmstudio"], help: "The server for --oss" },
  "ask-for-approval": {
    short: "a",
    value: ["untrusted", "on-request", "on-failure", "never"],
    help: "When to ask; exec refuses whatever it would have to ask about",
  },
  "approve-for-me": { help: "workspace-write, with a reviewer model that answers approvals" },
  "ignore-rules": { help: "Skip the user's and the project's rule files" },
  "full-auto": { help: "The same as --sandbox workspace-write" },
  "dangerously-bypass-approvals-and-sandbox": { help: "Run everything unasked and unconfined (also --yolo)" },
  "dangerously-bypass-hook-trust": { help: "Run hooks that you have not trusted" },
  yolo: { aliasOf: "dangerously-bypass-approvals-and-sandbox" },
  trust: { help: "Save this project as trusted, which loads its own config" },
  worktree: { help: "Work in a new git worktree under Tiro's home" },
  "skip-git-repo-check": { help: "Run outside a git repository" },
  "max-tokens": { value: "N", help: "Stop after N tokens, not counting cached ones" },
  "max-cost": { value: "DOLLARS", help: "Stop after spending this much, at list prices" },
  "max-steps": { value: "N", help: "Stop after N requests to the model" },
  ephemeral: { help: "Store nothing of this run" },
  image: { short: "i", value: "FILE", help: "Attach an image" },
  json: { help: "Print JSON lines" },
  "experimental-json": { aliasOf: "json" },
  "output-last-message": { short: "o", value: "FILE", help: "Also write the final message to FILE" },
  "output-schema": { value: "FILE", help: "A JSON Schema that the final message must follow" },
  color: { value: ["auto", "always", "never"], help: "Colour in the output" },
  "no-color": { help: "The same as --color never" },
  "thread-source": { value: "LABEL", help: "Store a label for where the thread came from" },
  last: { help: "Take the latest thread of this folder" },
  all: { help: "Take all, and not only this folder's or those named" },
  turn: { value: "N", help: "Show only turn N, counted from 1" },
  rules: { short: "r", value: "FILE", help: "A rules file; may be repeated" },
  provider: { value: "ID", help: "The provider, such as anthropic" },
  "with-api-key": { help: "Read the key from stdin" },
  pretty: { help: "Indent the JSON" },
  "resolve-host-executables": { help: "Let a rule for a name match an absolute path" },
  summary: { help: "Print only each check's status, and a count" },
  ascii: { help: "Print only ASCII, with escapes for other characters" },
  "network-only": { help: "Try the provider instead of the rules and the sandbox" },

  force: { help: "Go on even if that overwrites or removes something" },
  ...THREAD_FLAGS,
  ...UNDO_FLAGS,
  ...FEEDBACK_FLAGS,
  ...REVIEW_FLAGS,
  ...MCP_FLAGS,
  ...PLUGIN_FLAGS,
  ...APP_SERVER_FLAGS,
  ...EXEC_SERVER_FLAGS,
  ...TUI_FLAGS,

  // Codex's ways to sign in to an account, known so that they can be refused clearly.
  "device-auth": {},
  "with-access-token": {},

  // Codex's scripts pass these, and they have nothing to act on.
  "cyber-access-program": { value: "PROGRAM" },
  "include-managed-config": {},

  help: { short: "h", help: "Show this help" },
  version: { short: "V", help: "Show the version" },
} as const satisfies Record<string, Flag>;

export type FlagName = keyof typeof FLAGS;
