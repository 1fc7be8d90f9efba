import { TiroError } from "../../base/errors.ts";
import { isInside } from "../../base/paths.ts";
import type { Confinement } from "../../sandbox/confinement.ts";
import { expandGlobs } from "../../sandbox/globs.ts";
import type { FileEdit } from "../environment.ts";
import { commitEdits, type Progress } from "./commit-edits.ts";

/** Makes the edits, if the confinement allows every one. */
export function commitPatch(
  edits: readonly FileEdit[],
  confinement: Confinement | undefined,
  progress?: Progress,
): void {
  if (confinement) for (const { path } of edits) checkNotGitData(path, confinement);
  commitEdits(edits, confinement && expandGlobs(confinement), progress);
}

/** What a command writes in a git folder is checked afterwards. No check follows a patch. */
function checkNotGitData(path: string, { repositories = [], rules }: Confinement): void {
  const isGitData = repositories.some(
    ({ workTree, commonDir }) =>
      isInside(path, commonDir) ||
      (isInside(path, workTree) && /\/\.git(\/|$)/i.test(path.slice(workTree.length))),
  );
  if (isGitData && !rules.some((rule) => rule.path === path)) {
    throw new TiroError(
      `Failed to write ${path}: a patch cannot change a git folder. Run git. No file was changed.`,
    );
  }
}
