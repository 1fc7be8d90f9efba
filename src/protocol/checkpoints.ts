// The requests about checkpoints and worktrees.
import { printableLine } from "../base/printable.ts";
import type { ConfigRequest, ThreadQuery } from "./requests.ts";

export interface FileDiff {
  readonly path: string;
  readonly added: number;
  readonly removed: number;
  /** In git's format, with its header. */
  readonly text: string;
}

export interface TurnDiff {
  readonly files: readonly FileDiff[];
  /** What changed and is not covered, each as a sentence. */
  readonly notes: readonly string[];
}

export interface Restoration {
  /** False after a dry run, and after conflicts without `force`. Then nothing was written. */
  readonly isDone: boolean;
  readonly turnIds: readonly string[];
  readonly files: readonly { readonly path: string; readonly action: "restore" | "remove" }[];
  /** The paths that have changed since. */
  readonly conflicts: readonly string[];
  /** The folder that holds what `force` overwrote. */
  readonly savedIn: string | null;
  readonly notes: readonly string[];
}

/** Turns are numbered from 1, without those that were rewound. */
export interface NumberedRestoration extends Restoration {
  readonly turns: readonly number[];
}

export interface Worktree {
  readonly id: string;
  readonly path: string;
  /** Null if that repository is gone. */
  readonly repository: string | null;
  /** What removing it would lose, each as a phrase. */
  readonly unmerged: readonly string[];
}

interface OfThread {
  readonly config: ConfigRequest;
  readonly query: ThreadQuery;
}

interface Restoring extends OfThread {
  readonly force?: boolean;
  readonly dryRun?: boolean;
}

export interface CheckpointRequests {
  /** With no `turn`, of the latest one that changed files. */
  readTurnDiff: { params: OfThread & { readonly turn?: number }; result: TurnDiff };
  /** Takes back `toTurn` and all later turns; without it, the latest one that changed files. */
  undoTurns: { params: Restoring & { readonly toTurn?: number }; result: NumberedRestoration };
  redoTurns: { params: Restoring; result: NumberedRestoration };
  listWorktrees: { params: { readonly config: ConfigRequest }; result: Worktree[] };
  /** Brings its changes to its repository's own folder, uncommitted: all of them, or none. */
  applyWorktree: {
    params: { readonly config: ConfigRequest; readonly id: string };
    result: {
      readonly repository: string;
      readonly paths: readonly string[];
      readonly notes: readonly string[];
    };
  };
  removeWorktree: {
    params: { readonly config: ConfigRequest; readonly id: string; readonly force?: boolean };
    result: { readonly path: string };
  };
}

export function describeConflicts({ conflicts }: Restoration): string {
  const list = conflicts.map((path) => `\n  ${printableLine(path)}`).join("");
  return `Nothing was written, because these have changed since:${list}\nAdd --force to save your versions and go on.`;
}

export function warningsOf({ notes, savedIn }: Restoration): string[] {
  return savedIn === null ? [...notes] : [...notes, `Your versions are saved in ${savedIn}.`];
}

/** What was done, or would be: a heading, and a line for each path. */
export function describeRestoration(
  direction: "undo" | "redo",
  { isDone, turns, files }: NumberedRestoration,
): string {
  const verb = isDone ? { undo: "Undid", redo: "Redid" }[direction] : `Would ${direction}`;
  const what =
    turns.length === 0 ? "the rewound turns" : `turn${turns.length > 1 ? "s" : ""} ${turns.join(", ")}`;
  const lines = files.map(({ path, action }) => `\n  ${action.padEnd(7)}  ${printableLine(path)}`);
  return `${verb} ${what}${files.length > 0 ? ":" : ", with no file to write."}${lines.join("")}`;
}
