import type { Command } from "../cli/command.ts";
import type { FlagName } from "../cli/flags.ts";

const SHARED_FLAGS: readonly FlagName[] = ["json", "cd", "config", "profile"];

const loadUndo = () => import("./undo.ts");
const loadWorktree = () => import("./worktree.ts");

export const UNDO_COMMANDS: readonly Command[] = [
  {
    path: ["diff"],
    usage: "[THREAD]",
    summary: "Show what a turn changed, by patches and commands alike",
    flags: ["turn", "stat", "color", ...SHARED_FLAGS],
    operands: 1,
    load: async () => (await import("./diff.ts")).diff,
  },
  {
    path: ["undo"],
    usage: "[THREAD]",
    summary: "Take back the latest turn's changes to files",
    flags: ["to-turn", "dry-run", "force", ...SHARED_FLAGS],
    operands: 1,
    load: async () => (await loadUndo()).undo,
  },
  {
    path: ["redo"],
    usage: "[THREAD]",
    summary: "Take back the latest undo",
    flags: ["dry-run", "force", ...SHARED_FLAGS],
    operands: 1,
    load: async () => (await loadUndo()).redo,
  },
  {
    path: ["worktree"],
    usage: "COMMAND",
    summary: "Work with the worktrees that --worktree made",
    flags: [],
    operands: 0,
  },
  {
    path: ["worktree", "list"],
    usage: "",
    summary: "List them, with the work that is not merged",
    flags: SHARED_FLAGS,
    operands: 0,
    load: async () => (await loadWorktree()).list,
  },
  {
    path: ["worktree", "apply"],
    usage: "ID",
    summary: "Bring one's changes back to its repository",
    flags: SHARED_FLAGS,
    operands: 1,
    load: async () => (await loadWorktree()).apply,
  },
  {
    path: ["worktree", "remove"],
    usage: "ID",
    summary: "Remove one, unless it holds work that is not merged",
    flags: ["force", ...SHARED_FLAGS],
    operands: 1,
    load: async () => (await loadWorktree()).remove,
  },
];
