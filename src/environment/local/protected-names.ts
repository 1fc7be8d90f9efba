// What mounts alone cannot protect: names that do not exist yet, and names that are links.
import { existsSync, lstatSync, mkdirSync, renameSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describeError, errorCode, TiroError } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import { ancestors, isInside, linkTarget } from "../../base/paths.ts";
import { writePrivateFile } from "../../base/private-files.ts";
import {
  accessTo,
  type Confinement,
  PROTECTED_NAMES,
  type WritableRepository,
} from "../../sandbox/confinement.ts";
import { PLACEHOLDER_MARK } from "../../sandbox/placeholder.ts";
import { repairRepository } from "./git-repairs.ts";
import type { Janitor } from "./janitor.ts";

const PLACEHOLDER_MODE = PLACEHOLDER_MARK | 0o755;
const PLACEHOLDER_FILE_MODE = PLACEHOLDER_MARK | 0o644;

/** Puts a placeholder at each missing protected name, so that there is something to mount read-only. */
export async function placePlaceholders(confinement: Confinement, janitor: Janitor): Promise<void> {
  // `git clean` and `git stash -u` fail on an empty folder that they cannot remove, but skip one that is ignored.
  const ignoreFile = confinement.placeholderCover && join(confinement.placeholderCover, ".gitignore");
  if (ignoreFile && !existsSync(ignoreFile)) writePrivateFile(ignoreFile, "*\n");

  for (const root of confinement.workspaces) {
    const stats = statSync(root, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) continue;
    await janitor.holdPlaceholders(root);
    for (const name of PROTECTED_NAMES) placePlaceholder(join(root, name), stats.uid === process.getuid?.());
  }
  // Only mounts need them, and only Linux lets a file carry the sticky bit.
  if (process.platform !== "linux") return;
  for (const repository of confinement.repositories ?? [])
    await placeInGitFolders(repository, confinement, janitor);
}

async function placeInGitFolders(
  { gitDir, commonDir, placeholders }: WritableRepository,
  confinement: Confinement,
  janitor: Janitor,
): Promise<void> {
  const holderOf = (path: string): string => (isInside(path, gitDir) ? gitDir : commonDir);
  const withParents = (path: string): string[] =>
    ancestors(path).filter((above) => above === path || isInside(dirname(above), holderOf(path)));

  for (const holder of new Set([gitDir, commonDir])) {
    const paths = placeholders
      .filter(({ path }) => holderOf(path) === holder)
      .flatMap(({ path }) => withParents(path));
    await janitor.holdGitPlaceholders(holder, paths);
  }
  for (const { path, content } of placeholders) {
    if (accessTo({ rules: confinement.rules }, dirname(path)) !== "write") continue;
    const userOwnsHolder = statSync(holderOf(path), { throwIfNoEntry: false })?.uid === process.getuid?.();
    for (const step of withParents(path).reverse())
      placePlaceholder(step, userOwnsHolder, step === path ? content : undefined);
  }
}

/** With `content` it is a file, and without it a folder. */
function placePlaceholder(path: string, userOwnsRoot: boolean, content?: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })) return;
  try {
    if (content === undefined) mkdirSync(path, PLACEHOLDER_MODE);
    else writeFileSync(path, content, { flag: "wx", mode: PLACEHOLDER_FILE_MODE, flush: content !== "" });
  } catch (error) {
    // A command that owns the root could first lift what stopped Tiro.
    const code = errorCode(error);
    const commandCannotEither = code === "EROFS" || (code === "EACCES" && !userOwnsRoot);
    if (code === "EEXIST" || commandCannotEither) return;
    throw new TiroError(`The sandbox cannot protect ${path}: ${describeError(error)}.`);
  }
}

/** Repairs what a command changed where no mount could stop it. Returns what it did. */
export function restoreLinks(confinement: Confinement): string[] {
  const repositories = confinement.repositories ?? [];
  return [
    ...putLinksBack(confinement),
    ...repositories.flatMap((repository) => repairRepository(repository, confinement)),
  ];
}

/** Keeps what took a link's place. */
function putLinksBack(confinement: Confinement): string[] {
  const changed = confinement.links.filter(({ path, target }) => linkTarget(path) !== target);
  return changed.map(({ path, target }) => {
    try {
      const impostor = lstatSync(path, { throwIfNoEntry: false }) && `${path}.rejected-${randomHex(6)}`;
      if (impostor) renameSync(path, impostor);
      symlinkSync(target, path);
      const kept = impostor ? ` What had taken its place is now ${impostor}.` : "";
      return `The protected link ${path} was changed, and Tiro put it back.${kept}`;
    } catch (error) {
      return `The protected link ${path} was changed, and Tiro could not put it back: ${describeError(error)}.`;
    }
  });
}
