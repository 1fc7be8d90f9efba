// What stays read-only in a writable folder.
import { join } from "node:path";
import { linkTarget } from "../base/paths.ts";
import { findGitFolders } from "../config/git-folders.ts";
import { type Confinement, PROTECTED_NAMES } from "./confinement.ts";

export function protectedNamesIn(root: string): string[] {
  return PROTECTED_NAMES.map((name) => join(root, name));
}

/** A linked worktree or a submodule keeps its hooks and config away from its `.git` file. */
export function gitFoldersOf(workspace: string): string[] {
  const folders = findGitFolders(workspace);
  return folders ? [join(folders.workTree, ".git"), folders.gitDir, folders.commonDir] : [];
}

export function linksAmong(paths: readonly string[]): Confinement["links"] {
  return paths.flatMap((path) => {
    const target = linkTarget(path);
    return target === undefined ? [] : [{ path, target }];
  });
}
