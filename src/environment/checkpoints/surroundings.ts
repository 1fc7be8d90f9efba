// What decides, in one folder of a scan, which entries are covered.
import type { Stats } from "node:fs";
import { once } from "../../base/async.ts";
import { ignoreFileAt, Repository, type UserGitFiles } from "./git-files.ts";
import type { Hiding } from "./hiding.ts";
import { type IgnoreFile, IgnoreRules } from "./ignore.ts";
import type { Entry, Gap } from "./listing.ts";
import type { Tally } from "./tally.ts";

export interface Coverage {
  readonly hiding: Hiding;
  readonly userGitFiles: UserGitFiles;
  /**
   * After a turn, what is covered is decided as it was before the turn. Otherwise an edit of `.gitignore` would
   * make an old `.env` look new, and an undo would delete it.
   */
  readonly isAfterTurn: boolean;
}

export interface Surroundings {
  readonly isRoot: boolean;
  readonly rules: IgnoreRules;
  readonly rulesChanged: boolean;
  readonly repository: Repository | undefined;
  /** Whether the folder is ignored, and is entered only for its tracked files. */
  isIgnored(): boolean;
  readonly tally: Tally;
}

export function aroundRoot(tally: Tally): Surroundings {
  const rules = new IgnoreRules([]);
  return { isRoot: true, rules, rulesChanged: false, repository: undefined, isIgnored: () => false, tally };
}

export function aroundSubfolder(path: string, name: string, outer: Surroundings, tally: Tally): Surroundings {
  const isIgnored = once(() => outer.isIgnored() || outer.rules.ignores(path, name, true));
  return { ...outer, isRoot: false, isIgnored, tally };
}

/** Gives back `stored` itself if the folder's ignore files are as they were. */
export function enter(
  folder: { readonly path: string; readonly names: readonly string[] },
  stored: readonly IgnoreFile[],
  outer: Surroundings,
  { isAfterTurn, userGitFiles, hiding }: Coverage,
): { ignoreFiles: readonly IgnoreFile[]; inner: Surroundings } {
  const { path, names } = folder;
  const own = outer.isRoot || names.includes(".git") ? Repository.around(path) : undefined;
  const current = isAfterTurn
    ? stored
    : [
        ...(own?.ignoreFilesAbove(path, userGitFiles, hiding) ?? []),
        ...(names.includes(".gitignore") ? ignoreFileAt(path) : []),
      ];
  const hasChanged = current !== stored && JSON.stringify(current) !== JSON.stringify(stored);
  const inner = {
    ...outer,
    rules: current.length > 0 ? new IgnoreRules(current, outer.rules) : outer.rules,
    rulesChanged: outer.rulesChanged || hasChanged,
    repository: own ?? outer.repository,
  };
  return { ignoreFiles: hasChanged ? current : stored, inner };
}

export function reasonToSkip(
  { path, name, stats }: { readonly path: string; readonly name: string; readonly stats: Stats },
  before: Entry | undefined,
  around: Surroundings,
  isAfterTurn: boolean,
): Gap | undefined {
  const wasCovered = before !== undefined && before[1] !== "gap";
  if (isAfterTurn && before) return wasCovered ? undefined : (before[2] as Gap);
  const isFolder = stats.isDirectory();
  if (wasCovered && !around.rulesChanged && isFolder === (before[1] === "folder")) return undefined;
  const matches = around.isIgnored() || around.rules.ignores(path, name, isFolder);
  return matches && !around.repository?.tracks(path, isFolder) ? "ignored" : undefined;
}
