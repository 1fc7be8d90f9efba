// `writable_git`: opens the git folders, and closes again whatever in them can make git run a program.
import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { describeError } from "../../base/errors.ts";
import { isInside, realPath } from "../../base/paths.ts";
import { MAX_SETTINGS_MIB, readLimited } from "../../base/read-limited.ts";
import type { ProcessEnv } from "../../config/config.ts";
import { findGitFolders, findMainRepository, type GitFolders } from "../../config/git-folders.ts";
import {
  accessTo,
  type Confinement,
  type GitPlaceholder,
  type WritableRepository,
  withAccess,
  writableRoots,
} from "../confinement.ts";
import { gitFoldersOf, linksAmong } from "../protected-paths.ts";
import { TrustedPrograms } from "../trusted-programs.ts";
import { isGrantable } from "../widen.ts";
import { gitlinksIn, namedInConfig } from "./inspect.ts";
import { entryAt, holdsLooseObjects, isOwnCheckout, stateFilesIn, validHead } from "./state.ts";

// Each is held by a placeholder while it is missing: a file with this content, or else a folder.
const IN_EACH_GIT_FOLDER: readonly GitPlaceholder[] = [
  // Git stops at an empty one. This one names the folder that it lies in, which changes nothing.
  { path: "commondir", content: "./\n" },
  { path: "config.worktree", content: "" },
  { path: "modules" },
];
const IN_COMMON_FOLDER: readonly GitPlaceholder[] = [
  { path: "config", content: "" },
  { path: "info/attributes", content: "" },
  { path: "objects/info/alternates", content: "" },
  { path: "hooks" },
  { path: "worktrees" },
  // Old ways to define a remote, which can be a local repository with hooks.
  { path: "remotes" },
  { path: "branches" },
];

// Anything else that a git folder holds at the start could be a script that config or a hook names.
const DATA_NAMES = [
  ...["index", "packed-refs", "shallow", "objects", "refs", "reftable", "logs", "info", "lfs", "rr-cache"],
  ...["rebase-merge", "rebase-apply", "sequencer", "gc.pid", "gc.log"],
];
const DATA_PATTERN = /^[A-Z_]+$|^sharedindex\.|\.lock$/;

/** `keptReadOnly` lists the paths that the user's profile makes read-only by name. */
export function withWritableGit(
  base: Confinement,
  keptReadOnly: readonly string[],
  env: ProcessEnv,
): { confinement: Confinement; warnings: string[] } {
  let confinement = base;
  const warnings: string[] = [];
  for (const workspace of base.workspaces) {
    const folders = findGitFolders(workspace);
    if (!folders || confinement.repositories?.some(({ gitDir }) => gitDir === folders.gitDir)) continue;
    try {
      checkOpenable(confinement, folders, keptReadOnly);
      confinement = withRepository(confinement, folders, env);
    } catch (error) {
      warnings.push(`${folders.gitDir} stays read-only in spite of writable_git: ${describeError(error)}.`);
    }
  }
  return { confinement, warnings };
}

function checkOpenable(confinement: Confinement, folders: GitFolders, keptReadOnly: readonly string[]): void {
  for (const folder of [folders.gitDir, folders.commonDir]) {
    if (!isGrantable(confinement, folder)) throw new Error("the sandbox hides it");
    if (keptReadOnly.includes(folder)) throw new Error("the permission profile says so");
  }
  if (!belongTogether(folders)) {
    throw new Error(`it does not point back at ${folders.workTree}, and may be another project's`);
  }
}

/** A `.git` file or link can name any repository, so that repository must name the work tree in turn. */
function belongTogether(folders: GitFolders): boolean {
  const { workTree, gitDir, commonDir } = folders;
  if (gitDir !== commonDir) return findMainRepository(folders) !== undefined;
  if (gitDir === join(workTree, ".git")) return true;
  const config = readLimited(join(gitDir, "config"), MAX_SETTINGS_MIB).toString();
  const [, ofSubmodule] = /^\tworktree = (.+)$/m.exec(config) ?? [];
  return ofSubmodule !== undefined && realPath(resolve(gitDir, ofSubmodule)) === workTree;
}

function withRepository(base: Confinement, folders: GitFolders, env: ProcessEnv): Confinement {
  const { gitDir, commonDir, workTree } = folders;
  const gitFolders = [...new Set([gitDir, commonDir])];
  const opened = withAccess(base, "write", gitFolders);
  const program = new TrustedPrograms(env.PATH, [workTree, ...writableRoots(opened)]).find("git");
  if (!program) throw new Error("git was not found outside the writable folders");
  const head = validHead(gitDir);
  if (!head) throw new Error("its HEAD is not a valid file");

  const isInGitFolders = (path: string): boolean => gitFolders.some((folder) => isInside(path, folder));
  const named = namedInConfig({ program, ...folders }, env);
  const fromConfig = [
    ...named.files.map((path) => ({ path, content: "" })),
    ...named.hookFolders.map((path) => ({ path: realPath(path) })),
  ];
  const placeholders = [
    ...fixedPlaceholders(folders),
    ...fromConfig.filter(({ path }) => isInGitFolders(path)),
  ];
  const closed = [
    ...placeholders.map(({ path }) => path),
    ...gitFolders.flatMap(notData),
    ...ofMainWorktree(folders),
    ...embeddedRepositories(program, folders),
  ];
  const guarded = closeWritable(opened, closed);

  const repository: WritableRepository = {
    ...folders,
    program,
    head,
    placeholders,
    trustedLines: gitFolders.flatMap(stateFilesIn).flatMap((file) => file.riskyLines),
  };
  const links = gitFolders.flatMap((folder) => linksIn(folder, commonDir, guarded));
  return {
    ...guarded,
    links: [...base.links, ...linksAmong([...new Set(links)])],
    repositories: [...(base.repositories ?? []), repository],
  };
}

function fixedPlaceholders({ gitDir, commonDir }: GitFolders): GitPlaceholder[] {
  const inFolder = (folder: string, names: readonly GitPlaceholder[]): GitPlaceholder[] =>
    names.map((name) => ({ ...name, path: realPath(join(folder, name.path)) }));
  return [
    ...inFolder(commonDir, [...IN_EACH_GIT_FOLDER, ...IN_COMMON_FOLDER]),
    ...(gitDir === commonDir ? [] : inFolder(gitDir, IN_EACH_GIT_FOLDER)),
  ];
}

function notData(gitFolder: string): string[] {
  const names = readdirSync(gitFolder).filter(
    (name) => !DATA_NAMES.includes(name) && !DATA_PATTERN.test(name),
  );
  return names.map((name) => join(gitFolder, name));
}

/** The common folder is also the main worktree's own, whose state is not this one's to change. */
function ofMainWorktree({ gitDir, commonDir }: GitFolders): string[] {
  return gitDir === commonDir ? [] : [join(commonDir, "HEAD"), join(commonDir, "index")];
}

/** Git runs itself in each repository that the index lists, so those that are there now are kept as they are. */
function embeddedRepositories(program: string, folders: GitFolders): string[] {
  return gitlinksIn({ program, ...folders })
    .filter((folder) => entryAt(join(folder, ".git")) && !isOwnCheckout(folder, folders))
    .flatMap((folder) => [
      join(folder, ".git"),
      ...gitFoldersOf(folder).filter((path) => path !== folders.commonDir),
    ]);
}

function closeWritable(confinement: Confinement, paths: readonly string[]): Confinement {
  const writable = paths
    .map((path) => realPath(path))
    .filter((path) => accessTo(confinement, path) === "write");
  return withAccess(confinement, "read", writable);
}

function linksIn(folder: string, commonDir: string, confinement: Confinement): string[] {
  if (accessTo(confinement, folder) !== "write" || holdsLooseObjects(folder, commonDir)) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.name.includes("\uFFFD")) throw new Error(`the name of ${path} is not UTF-8`);
    if (entry.isSymbolicLink()) return [path];
    return entry.isDirectory() ? linksIn(path, commonDir, confinement) : [];
  });
}
