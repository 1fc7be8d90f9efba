// Where the files of roles lie.
import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { ancestors, isInside } from "../../base/paths.ts";
import type { Config } from "../../config/config.ts";
import type { Warn } from "../../config/layer.ts";
import { locateProject } from "../../config/project.ts";
import { findProjectFolders } from "../../config/project-folders.ts";
import { readUserLayers } from "../../config/user-layers.ts";

const FOLDER = "agents";

interface RoleFolder {
  readonly path: string;
  readonly isProjects: boolean;
}

interface RoleFile {
  readonly path: string;
  readonly isProjects: boolean;
  /** Such a file is a role even if a table names it too. */
  readonly isTopOfHome: boolean;
}

/** A later one lies over an earlier one. */
export function roleFolders(config: Config, warn: Warn): RoleFolder[] {
  const inHomes = [config.homes.codex, config.homes.tiro].map((home) => ({
    path: join(home, FOLDER),
    isProjects: false,
  }));
  return [...inHomes, ...(mayHaveRoles(config) ? projectFolders(config, warn) : [])];
}

export function filesIn({ path: folder, isProjects }: RoleFolder): RoleFile[] {
  return (existsSync(folder) ? tomlFilesIn(folder) : []).map((path) => ({
    path,
    isProjects,
    isTopOfHome: !isProjects && dirname(path) === folder,
  }));
}

/** Those in subfolders come first, so that they replace none above them. A link to a folder is not followed. */
function tomlFilesIn(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
  const subfolders = entries.filter((entry) => entry.isDirectory());
  const files = entries.filter((entry) => !entry.isDirectory() && entry.name.endsWith(".toml"));
  return [
    ...subfolders.flatMap(({ name }) => tomlFilesIn(join(folder, name))),
    ...files.map(({ name }) => join(folder, name)),
  ];
}

/** Spares most threads a second reading of the user's config. */
function mayHaveRoles({ cwd, project }: Config): boolean {
  return ancestors(cwd)
    .filter((folder) => isInside(folder, project.root))
    .some((folder) => [".codex", ".tiro"].some((name) => existsSync(join(folder, name, FOLDER))));
}

function projectFolders({ options }: Config, warn: Warn): RoleFolder[] {
  const user = readUserLayers(options);
  return findProjectFolders(user, locateProject(user)).flatMap(({ path: parent, distrust }) => {
    const path = join(parent, FOLDER);
    if (distrust === undefined) return [{ path, isProjects: true }];
    if (existsSync(path)) warn(`${path} is not loaded, because ${distrust}`);
    return [];
  });
}
