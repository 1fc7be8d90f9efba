// Which project the working folder belongs to, and whether the user trusts it.
import { existsSync, readdirSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { errorCode } from "../base/errors.ts";
import { ancestors, realPath } from "../base/paths.ts";
import type { ProcessEnv, Project } from "./config.ts";
import { findGitFolders, findMainRepository } from "./git-folders.ts";
import { resolveUserPath } from "./homes.ts";
import { readSettings } from "./schema.ts";
import { type ProjectsSettings, projectsSchema } from "./settings.ts";
import type { UserLayers } from "./user-layers.ts";

interface TrustEntry {
  /** The real path of the folder that `[projects]` names. */
  readonly folder: string;
  readonly level: "trusted" | "untrusted";
}

export interface LocatedProject {
  readonly project: Project;
  /** The entry that rules one of the project's folders. */
  readonly trustOf: (folder: string) => TrustEntry | undefined;
}

export function locateProject({ cwd, env, below, above }: UserLayers): LocatedProject {
  const settings = readSettings(projectsSchema, [...below, ...above]);
  const markers = settings.project_root_markers ?? [".git"];
  const root = ancestors(cwd).find((folder) => markers.some((name) => isMarker(join(folder, name)))) ?? cwd;
  const git = findGitFolders(cwd);
  const entries = trustEntries(settings, env);

  const inheritsFrom = [root, git?.workTree, git && findMainRepository(git)];
  const trustOf = (folder: string): TrustEntry | undefined => {
    const [nearest] = [folder, ...inheritsFrom].flatMap((candidate) =>
      entries.filter((entry) => entry.folder === candidate),
    );
    return nearest;
  };
  return { project: { root, isGitRepository: git !== undefined, trust: trustOf(cwd)?.level }, trustOf };
}

/** An empty folder marks nothing: the sandbox keeps such placeholders while a command runs. */
function isMarker(path: string): boolean {
  if (!existsSync(path)) return false;
  try {
    return readdirSync(path).length > 0;
  } catch (error) {
    return errorCode(error) !== "ENOENT";
  }
}

/** Distrust comes first, so that it wins when two entries lead to one folder. */
function trustEntries({ projects = {} }: ProjectsSettings, env: ProcessEnv): TrustEntry[] {
  const entries = Object.entries(projects).flatMap(([written, { trust_level: level }]) => {
    // A relative path would name a different folder at every start.
    if (level === undefined || !(isAbsolute(written) || written.startsWith("~"))) return [];
    const path = resolveUserPath(written, "/", env);
    return existsSync(path) ? [{ folder: realPath(path), level }] : [];
  });
  return entries.sort((a, b) => Number(a.level === "trusted") - Number(b.level === "trusted"));
}
