// Reads a repository's config and index. Git itself does it, since another parser could be shown something else.
import { statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { realPath } from "../../base/paths.ts";
import type { WritableRepository } from "../confinement.ts";

const TIMEOUT_MS = 30_000;
const MAX_OUTPUT_BYTES = 500 * 1024 * 1024;
const GITLINK_MODE = "160000";
const INCLUDE_KEY = /^include(if\..*)?\.path$/s;
const LEAVES_WORK_TREE = /^\/|(^|\/)(\.\.|\.git)(\/|$)/i;

type Repository = Pick<WritableRepository, "program" | "workTree" | "gitDir">;

export interface NamedInConfig {
  readonly files: readonly string[];
  readonly hookFolders: readonly string[];
}

/** The files that git's config comes from or could come from, whatever the conditions on an include. */
export function namedInConfig(
  repository: Repository,
  env: Record<string, string | undefined>,
): NamedInConfig {
  const files = new Set<string>();
  const hookFolders = new Set<string>();
  const expand = (folder: string, value: string): string =>
    value.startsWith("~/") ? join(env.HOME ?? "/", value.slice(2)) : resolve(folder, value);

  const collect = (scope: readonly string[]): void => {
    const listing = runGit(
      repository,
      ["config", ...scope, "--no-includes", "--list", "--show-origin", "-z"],
      env,
    );
    for (const [, origin = "", key = "", value = ""] of listing.matchAll(
      /file:([^\0]*)\0([^\n\0]*)\n?([^\0]*)\0/g,
    )) {
      if (value === "") continue;
      if (key === "core.hookspath") hookFolders.add(expand(repository.workTree, value));
      if (INCLUDE_KEY.test(key)) include(expand(dirname(resolve(repository.workTree, origin)), value));
    }
  };
  const include = (file: string): void => {
    const real = realPath(file);
    if (files.has(real)) return;
    files.add(real);
    if (statSync(real, { throwIfNoEntry: false })?.isFile()) collect(["--file", file]);
  };

  collect([]);
  return { files: [...files], hookFolders: [...hookFolders] };
}

/** The folders that the index lists as submodules. Throws if it is unreadable, or holds what git never puts there. */
export function gitlinksIn(repository: Repository): string[] {
  const entries = runGit(repository, ["ls-files", "--stage", "-z"], {}).split("\0");
  return entries.flatMap((entry) => {
    const path = entry.slice(entry.indexOf("\t") + 1);
    // Git checks a path when it is added, but not when it is checked out.
    if (LEAVES_WORK_TREE.test(path)) throw new Error("it lists a file outside the work tree");
    if (!entry.startsWith(GITLINK_MODE)) return [];
    if (path.includes("\uFFFD")) throw new Error("it lists a submodule whose name is not UTF-8");
    return [join(repository.workTree, path)];
  });
}

function runGit(
  { program, workTree, gitDir }: Repository,
  args: readonly string[],
  { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL }: Record<string, string | undefined>,
): string {
  // Loaded here, because every start pays for this file's imports.
  const { spawnSync }: typeof import("node:child_process") = require("node:child_process");
  const place = [`--git-dir=${gitDir}`, `--work-tree=${workTree}`];
  const { status, stdout, stderr, error } = spawnSync(program, [...place, "-c", "core.fsmonitor=", ...args], {
    cwd: workTree,
    env: { HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, LC_ALL: "C", GIT_ALLOW_PROTOCOL: "none" },
    encoding: "utf8",
    timeout: TIMEOUT_MS,
    maxBuffer: MAX_OUTPUT_BYTES,
  });
  if (status !== 0) throw error ?? new Error(`git ${args[0]} failed: ${stderr.trim().split("\n")[0]}`);
  return stdout;
}
