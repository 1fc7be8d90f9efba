// What mounts alone cannot protect: names that do not exist yet, and names that are links.
import { lstatSync, mkdirSync, renameSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describeError, errorCode, TiroError } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import { linkTarget } from "../../base/paths.ts";
import { type Confinement, PROTECTED_NAMES } from "../../sandbox/confinement.ts";
import type { Janitor } from "./janitor.ts";

// The janitor knows a placeholder by its sticky bit.
const PLACEHOLDER_MODE = 0o1755;

/** Puts an empty folder at each missing protected name, so that there is something to mount read-only. */
export async function placePlaceholders(confinement: Confinement, janitor: Janitor): Promise<void> {
  for (const root of confinement.workspaces) {
    const stats = statSync(root, { throwIfNoEntry: false });
    if (!stats?.isDirectory()) continue;
    await janitor.holdPlaceholders(root);
    for (const name of PROTECTED_NAMES) placePlaceholder(join(root, name), stats.uid === process.getuid?.());
  }
}

function placePlaceholder(path: string, userOwnsRoot: boolean): void {
  if (lstatSync(path, { throwIfNoEntry: false })) return;
  try {
    mkdirSync(path, PLACEHOLDER_MODE);
  } catch (error) {
    // A command that owns the root could first lift what stopped Tiro.
    const code = errorCode(error);
    const commandCannotEither = code === "EROFS" || (code === "EACCES" && !userOwnsRoot);
    if (code === "EEXIST" || commandCannotEither) return;
    throw new TiroError(`The sandbox cannot protect ${path}: ${describeError(error)}.`);
  }
}

/** Puts back each protected link that was changed, keeping what took its place. Returns what it did. */
export function restoreLinks(confinement: Confinement): string[] {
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
