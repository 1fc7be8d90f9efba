// Where skills are looked for.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ancestors, isInside } from "../../base/paths.ts";
import type { Config } from "../../config/config.ts";
import { userFolder } from "../../config/homes.ts";
import type { Plugin } from "../../engine/plugin.ts";
import type { SkillScope } from "../../protocol/extensions/skills.ts";

const PROJECT_FOLDERS = [".tiro", ".agents", ".codex", ".claude"];

export interface SkillRoot {
  readonly path: string;
  readonly scope: SkillScope;
  readonly plugin?: Plugin;
  /** Each Markdown file in it is a skill, and needs no front matter. */
  readonly holdsCommands?: true;
}

/** The roots that exist, the most specific first. */
export function findRoots(
  config: Config,
  plugins: readonly Plugin[],
  extraRoots: Iterable<string>,
): SkillRoot[] {
  const { homes, options } = config;
  const { env, systemFolder = "/etc" } = options;
  const skillsIn = (scope: SkillScope, folders: readonly string[]): SkillRoot[] =>
    folders.map((folder) => ({ path: join(folder, "skills"), scope }));
  const home = userFolder(env);
  const ofUser = [homes.tiro, join(home, ".agents"), homes.codex, join(home, ".claude")];
  const ofProject = projectFolders(config).filter((folder) => !ofUser.includes(folder));

  const roots: SkillRoot[] = [
    ...skillsIn("repo", ofProject),
    ...skillsIn("user", ofUser),
    ...[...extraRoots].map((path): SkillRoot => ({ path, scope: "user" })),
    ...plugins.flatMap(pluginRoots),
    ...skillsIn("admin", [join(systemFolder, "tiro"), join(systemFolder, "codex")]),
    { path: join(homes.codex, "skills", ".system"), scope: "system" },
  ];
  return roots.filter(({ path }) => existsSync(path));
}

function projectFolders({ cwd, project }: Config): string[] {
  if (project.trust === "untrusted") return [];
  const folders = ancestors(cwd).filter((folder) => isInside(folder, project.root));
  return folders.flatMap((folder) => PROJECT_FOLDERS.map((name) => join(folder, name)));
}

function pluginRoots(plugin: Plugin): SkillRoot[] {
  return [
    ...plugin.skillFolders.map((path): SkillRoot => ({ path, scope: "user", plugin })),
    ...plugin.commandPaths.map((path): SkillRoot => ({ path, scope: "user", plugin, holdsCommands: true })),
  ];
}
