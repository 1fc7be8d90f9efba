// A project's `.codex` and `.tiro` folders, from its root down to the working folder.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ancestors, isInside, realPath } from "../base/paths.ts";
import { defaultHomes } from "./homes.ts";
import type { LocatedProject } from "./project.ts";
import type { UserLayers } from "./user-layers.ts";

export interface ProjectFolder {
  readonly path: string;
  /** Why nothing in it is loaded, and what to do about that. Undefined if it is trusted. */
  readonly distrust: string | undefined;
  /** The agent may have written it, so whatever in it widens permissions waits for confirmation. */
  readonly isNested: boolean;
}

export function findProjectFolders(user: UserLayers, { project, trustOf }: LocatedProject): ProjectFolder[] {
  const rootToCwd = ancestors(user.cwd)
    .filter((folder) => isInside(folder, project.root))
    .reverse();

  return rootToCwd.flatMap((folder) =>
    [join(folder, ".codex"), join(folder, ".tiro")]
      .filter((path) => existsSync(path) && !isHome(path, user))
      .map((path) => {
        const trust = trustOf(folder);
        if (trust?.level !== "trusted") return { path, distrust: howToTrust(trust?.folder), isNested: true };
        // A worktree kept inside its main repository is a root, and yet the agent could write there.
        const isNested =
          folder !== project.root || (folder !== trust.folder && isInside(folder, trust.folder));
        return { path, distrust: undefined, isNested };
      }),
  );
}

function isHome(folder: string, { homes, env }: UserLayers): boolean {
  const homeFolders = [homes, defaultHomes(env)].flatMap(({ codex, tiro }) => [codex, tiro]);
  return homeFolders.some((home) => realPath(home) === realPath(folder));
}

function howToTrust(distrustedFolder: string | undefined): string {
  return distrustedFolder === undefined
    ? "you have not trusted this project. If you do trust it, run `tiro exec` with --trust once."
    : `${distrustedFolder} is marked untrusted. To load it, change that folder's trust_level in your config.toml.`;
}
