// Works out what a restore would write, and what stands in its way. It writes nothing.
import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { ancestors } from "../../base/paths.ts";
import { shownPath } from "./compare.ts";
import { isGitPath, isSame, stateAt, statsAt } from "./disk.ts";
import { hashOf } from "./packs.ts";
import type { Change, State } from "./records.ts";

const NEW_FOLDER: State = { type: "folder", mode: 0o755 };
const ONLY_HASH = { add: hashOf };

export interface Step {
  readonly path: string;
  /** A file's content is only a hash here. */
  readonly current: State;
  readonly target: State;
  /** What is there cannot be stored, so it gets another name instead of being replaced. */
  readonly movesAside: boolean;
}

export interface Plan {
  /** Each folder comes before what is in it. */
  readonly steps: readonly Step[];
  readonly conflicts: readonly string[];
  readonly notes: readonly string[];
}

export function reversed({ path, before, after, isDoubtful }: Change): Change {
  return { path, before: after, after: before, isDoubtful };
}

/** The net effect of some changes, oldest first. A path that somebody else changed in between is doubtful. */
export function combined(changes: readonly Change[]): Change[] {
  const byPath = new Map<string, Change>();
  for (const change of changes) {
    const earlier = byPath.get(change.path);
    const isDoubtful =
      earlier && (earlier.isDoubtful || change.isDoubtful || !isSame(earlier.after, change.before));
    byPath.set(change.path, earlier ? { ...earlier, after: change.after, isDoubtful } : change);
  }
  return [...byPath.values()];
}

/** Plans to take each path from `before` to `after`. With `isResumed`, some may be on their way already. */
export function planRestore(wanted: readonly Change[], cwd: string, isResumed: boolean): Plan {
  const steps = new Map<string, Step>();
  const conflicts = new Set<string>();
  const notes: string[] = [];
  const changes = withFoldersAbove(wanted.filter(({ path }) => !isGitPath(path)));

  // From the inside out, so that it is known what will be left in a folder.
  for (const change of changes.sort((a, b) => (a.path < b.path ? 1 : -1))) {
    const { path, before, after: target } = change;
    const current = stateAt(path, ONLY_HASH);
    if (current !== undefined && isSame(current, target)) continue;
    const keepsOthers = current?.type === "folder" && target?.type !== "folder" && !isEmptiedBy(steps, path);
    if (keepsOthers && target === null && before?.type === "folder") {
      notes.push(
        `${shownPath(path, cwd)} stays: it holds files that are not covered, or that were added since.`,
      );
      continue;
    }
    const movesAside = current === undefined || keepsOthers;
    if (movesAside || !isAsExpected(current, change, isResumed)) conflicts.add(path);
    steps.set(path, { path, current: movesAside ? null : current, target, movesAside });
  }
  return { steps: [...steps.values()].reverse(), conflicts: [...conflicts].reverse(), notes };
}

function isEmptiedBy(steps: ReadonlyMap<string, Step>, folder: string): boolean {
  return readdirSync(folder).every((name) => steps.get(join(folder, name))?.target === null);
}

function isAsExpected(current: State, { before, after, isDoubtful }: Change, isResumed: boolean): boolean {
  if (isDoubtful) return false;
  // A path that changes its type is missing for a moment, and a folder gets its mode last.
  const isUnderWay = current === null ? before?.type !== after?.type : current.type === "folder";
  return isSame(current, before) || (isResumed && isUnderWay);
}

/** Adds the folders that are needed and no longer there. A link in the place of one becomes a conflict. */
function withFoldersAbove(changes: readonly Change[]): Change[] {
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const parents = new Set(changes.filter(({ after }) => after).map(({ path }) => dirname(path)));
  for (const path of new Set([...parents].flatMap(ancestors))) {
    if (!byPath.has(path) && !statsAt(path)?.isDirectory())
      byPath.set(path, { path, before: null, after: NEW_FOLDER });
  }
  return [...byPath.values()];
}
