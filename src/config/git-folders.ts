// Finds a git repository from the file system alone: starting git would cost more than the rest of start-up.
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { ancestors, realPath } from "../base/paths.ts";

/** Real paths. A pointer file can name any repository, so they do not prove that the work tree belongs to it. */
export interface GitFolders {
  readonly workTree: string;
  /** Holds this work tree's HEAD and index. */
  readonly gitDir: string;
  /** Holds objects, refs, hooks and config. It differs from `gitDir` only in a linked worktree. */
  readonly commonDir: string;
}

const MAX_POINTER_BYTES = 8192;

/** The nearest repository at or above `folder`. A `.git` with no HEAD, such as an empty placeholder, is none. */
export function findGitFolders(folder: string): GitFolders | undefined {
  for (const workTree of ancestors(realPath(resolve(folder)))) {
    const dotGit = join(workTree, ".git");
    if (!existsSync(dotGit)) continue;
    const gitDir = followPointer(dotGit, "gitdir: ") ?? realPath(dotGit);
    if (!existsSync(join(gitDir, "HEAD"))) continue;
    return { workTree, gitDir, commonDir: followPointer(join(gitDir, "commondir")) ?? gitDir };
  }
  return undefined;
}

/** The main repository's folder, if this is a linked worktree and that repository points back at it. */
export function findMainRepository({ workTree, gitDir, commonDir }: GitFolders): string | undefined {
  if (dirname(gitDir) !== join(commonDir, "worktrees")) return undefined;
  if (followPointer(join(gitDir, "gitdir")) !== join(workTree, ".git")) return undefined;
  return basename(commonDir) === ".git" ? dirname(commonDir) : commonDir;
}

/** The real path that one of git's one-line pointer files names. */
function followPointer(file: string, prefix = ""): string | undefined {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > MAX_POINTER_BYTES) return undefined;
    const line = readFileSync(file, "utf8").replace(/[\r\n]+$/, "");
    if (!line.startsWith(prefix) || line === prefix) return undefined;
    return realPath(resolve(dirname(file), line.slice(prefix.length)));
  } catch {
    return undefined;
  }
}
