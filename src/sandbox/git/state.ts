// What git must be free to write, and yet can make it run a program or write elsewhere.
import { lstatSync, readFileSync, type Stats } from "node:fs";
import { join, relative, resolve } from "node:path";
import { isMissing } from "../../base/errors.ts";
import { isInside, realPath } from "../../base/paths.ts";
import type { GitFolders } from "../../config/git-folders.ts";

const MAX_STATE_BYTES = 64 * 1024 * 1024;
const BUILT_IN_STRATEGY = "(ort|recursive|resolve|octopus|ours|subtree)";

/** For each file of an unfinished rebase, cherry-pick or `am`, the lines that are harmless when it goes on. */
const HARMLESS_LINES: Readonly<Record<string, RegExp>> = {
  "rebase-merge/git-rebase-todo": /^(?!\s*(exec|x)(\s|$))/,
  // Any other strategy is the name of a program.
  "rebase-merge/strategy": new RegExp(`^${BUILT_IN_STRATEGY}?$`),
  "sequencer/opts": new RegExp(
    `^(\\[options\\]|\\tstrategy = ${BUILT_IN_STRATEGY}|\\t(?!strategy )[a-z-]+ = [\\w=@.-]*)?$`,
  ),
  "rebase-apply/apply-opt": /^( '(-[Cp]\d+|--whitespace=[a-z-]+|--ignore-[a-z-]+|--reject)')*$/,
};

export interface StateFile {
  readonly path: string;
  readonly lines: readonly string[];
  readonly riskyLines: readonly string[];
}

/** The lines are decoded as Latin-1, which keeps every byte. */
export function stateFilesIn(gitDir: string): StateFile[] {
  return Object.entries(HARMLESS_LINES).flatMap(([name, harmless]) => {
    const path = join(gitDir, name);
    if (!entryAt(path)) return [];
    const lines = readState(path, "latin1")?.split("\n");
    if (!lines) return [{ path, lines: [], riskyLines: ["(unreadable)"] }];
    return [{ path, lines, riskyLines: lines.filter((line) => !harmless.test(line)) }];
  });
}

/** HEAD's text, if git accepts it. Otherwise git looks for a repository elsewhere, first among the project's files. */
export function validHead(gitDir: string): string | undefined {
  const text = readState(join(gitDir, "HEAD"), "utf8");
  return text !== undefined && /^(ref: refs\/[^\n]+|[0-9a-f]{40,64})\n?$/.test(text) ? text : undefined;
}

/** Whether the `.git` of `folder` only points at one of the repository's own submodules or worktrees. */
export function isOwnCheckout(folder: string, { gitDir, commonDir }: GitFolders): boolean {
  const [, pointer] = /^gitdir: ([^\n]+)\n?$/.exec(readState(join(folder, ".git"), "utf8") ?? "") ?? [];
  if (pointer === undefined) return false;
  const target = resolve(folder, pointer);
  // Any other spelling could pass through a link.
  const isDirect = [target, relative(folder, target)].includes(pointer) && realPath(target) === target;
  const guarded = [join(gitDir, "modules"), join(commonDir, "modules"), join(commonDir, "worktrees")];
  return isDirect && guarded.some((parent) => isInside(target, parent));
}

function readState(path: string, encoding: BufferEncoding): string | undefined {
  try {
    const stats = lstatSync(path);
    return stats.isFile() && stats.size <= MAX_STATE_BYTES ? readFileSync(path, encoding) : undefined;
  } catch {
    // Every caller takes what cannot be read for unsafe.
    return undefined;
  }
}

/** What is at `path` itself, without following a link there. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** Whether a search for links may leave `folder` out: git only adds files there, under the hash of their content. */
export function holdsLooseObjects(folder: string, commonDir: string): boolean {
  return /^(lfs\/)?objects\/[0-9a-f]{2}$/.test(relative(commonDir, folder));
}
