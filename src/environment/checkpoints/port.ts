// The Checkpoints port. Each method takes one object and gives one value, both plain data that can cross a socket.
import type { Restoration, TurnDiff } from "../../protocol/checkpoints.ts";
import type { Confinement } from "../../sandbox/confinement.ts";

export interface Limits {
  /** A larger file is covered only if a patch names it. */
  readonly maxFileBytes: number;
  /** A root with more files and folders is skipped. */
  readonly maxFiles: number;
  readonly maxStoreBytes: number;
}

export interface Scope {
  /** Names a store of its own, for a thread that must leave nothing behind. */
  readonly scratch?: string;
  /** What this hides is neither copied nor shown. */
  readonly confinement?: Confinement;
}

export interface OneTurn extends Scope {
  readonly turnId: string;
}

export interface Turns extends Scope {
  /** Oldest first. */
  readonly turnIds: readonly string[];
}

export interface TurnStart extends OneTurn {
  /** A diff gives its paths relative to this. */
  readonly cwd: string;
  readonly roots: readonly string[];
  /** Roots that an earlier turn found too large. They are not measured again. */
  readonly skipped: readonly SkippedRoot[];
  readonly limits: Limits;
}

export interface SkippedRoot {
  readonly root: string;
  readonly reason: string;
}

export interface TurnCheckpoint {
  readonly turnId: string;
  /** `dropped`: the store let go of it. `halfway`: an undo or a redo of it was cut short. */
  readonly status: "running" | "kept" | "undone" | "halfway" | "dropped";
  /** False if all that it did was to add to what is not covered, such as a build folder. */
  readonly hasChanges: boolean;
  /** The files and links that it changed. */
  readonly paths: readonly string[];
}

export interface RestoreRequest extends Turns {
  readonly force: boolean;
  readonly dryRun: boolean;
}

export interface Undo {
  readonly id: string;
  readonly turnIds: readonly string[];
  readonly phase: "undoing" | "undone" | "redoing" | "redone";
  /** The first of the paths that it wrote, and how many there are. */
  readonly paths: readonly string[];
  readonly pathCount: number;
}

export interface Checkpoints {
  /** Takes the snapshot before a turn's first effect. Returns the roots that it leaves out. */
  begin(start: TurnStart): Promise<SkippedRoot[]>;
  /** Covers these real paths too, wherever they lie, before a patch writes them. */
  cover(request: OneTurn & { readonly paths: readonly string[] }): Promise<null>;
  /** Takes the snapshot after the turn, and keeps what changed. With `skipsDiff`, the result is empty. */
  finish(turn: OneTurn & { readonly skipsDiff?: boolean }): Promise<TurnDiff>;
  /** Of a running turn, what it has changed so far. */
  diff(turn: OneTurn): Promise<TurnDiff>;
  /** Leaves out the turns that changed nothing. A turn that was killed is finished first. */
  list(turns: Turns): Promise<TurnCheckpoint[]>;
  /** Takes back those of these turns that are not undone yet. */
  undo(request: RestoreRequest): Promise<Restoration>;
  /** Takes back the latest undo of any of these turns. */
  redo(request: RestoreRequest): Promise<Restoration>;
  /** The latest undo of each of these turns, oldest first. */
  undos(turns: Turns): Promise<Undo[]>;
  /** Forgets these turns, and stops a `begin` of theirs. With `scratch` and no turns, removes that whole store. */
  drop(turns: Turns): Promise<null>;
}
