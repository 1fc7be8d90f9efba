import { ALIAS_FLAGS } from "../cli/codex-flags.ts";
import { CONFIG_FLAGS, type Command } from "../cli/command.ts";
import type { FlagName } from "../cli/flags.ts";

const REMOTE_FLAGS: readonly FlagName[] = ["remote", "remote-auth-token-env"];
const IDLE_FLAGS: readonly FlagName[] = [...ALIAS_FLAGS, "cd"];

const loadManage = () => import("./manage.ts");

export const THREAD_COMMANDS: readonly Command[] = [
  {
    path: ["threads"],
    usage: "[WORDS]",
    summary: "List this folder's threads, or those with WORDS in their name or first request",
    flags: ["all", "archived", "content", "limit", "cursor", "json", "cd", "color"],
    operands: Number.POSITIVE_INFINITY,
    load: async () => (await import("./list.ts")).list,
  },
  {
    path: ["rename"],
    usage: "[THREAD] NAME",
    summary: "Name a thread; by default, this folder's latest",
    flags: ["cd"],
    operands: 2,
    load: async () => (await loadManage()).rename,
  },
  {
    path: ["export"],
    usage: "[THREAD]",
    summary: "Print a thread as Markdown; by default, this folder's latest",
    flags: ["cd"],
    operands: 1,
    load: async () => (await loadManage()).exportThread,
  },
  {
    path: ["archive"],
    usage: "THREAD",
    summary: "Put a thread away",
    flags: REMOTE_FLAGS,
    idleFlags: IDLE_FLAGS,
    operands: 1,
    load: async () => (await loadManage()).archive,
  },
  {
    path: ["unarchive"],
    usage: "THREAD",
    summary: "Bring an archived thread back",
    flags: REMOTE_FLAGS,
    idleFlags: IDLE_FLAGS,
    operands: 1,
    load: async () => (await loadManage()).unarchive,
  },
  {
    path: ["delete"],
    usage: "THREAD",
    summary: "Delete a thread for good",
    flags: ["force", ...REMOTE_FLAGS],
    idleFlags: IDLE_FLAGS,
    operands: 1,
    load: async () => (await loadManage()).deleteThread,
  },
  { path: ["debug"], usage: "COMMAND", summary: "Look at what Tiro would send", flags: [], operands: 0 },
  {
    path: ["debug", "prompt-input"],
    usage: "[PROMPT]",
    summary: "Print the input that a new thread would send to the model, as JSON",
    flags: ["image", "model", ...CONFIG_FLAGS],
    operands: 1,
    load: async () => (await import("./prompt-input.ts")).promptInput,
  },
  {
    path: ["debug", "models"],
    usage: "",
    summary: "Print the provider's models as JSON",
    flags: ["bundled", "provider", "config", "profile"],
    operands: 0,
    load: async () => (await import("./debug-models.ts")).debugModels,
  },
];
