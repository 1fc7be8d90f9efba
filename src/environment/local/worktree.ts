import { mkdirSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { TiroError } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import { makePrivateFolder } from "../../base/private-files.ts";
import type { Config, ProcessEnv } from "../../config/config.ts";
import { findGitFolders } from "../../config/git-folders.ts";
import { writableRoots } from "../../sandbox/confinement.ts";
import { resolvePolicy } from "../../sandbox/resolve-policy.ts";
import { TrustedPrograms } from "../../sandbox/trusted-programs.ts";
import { runGit } from "./git.ts";

export async function createWorktree(config: Config, env: ProcessEnv): Promise<string> {
  const workTree = findGitFolders(config.cwd)?.workTree;
  if (!workTree) throw new TiroError(`--worktree needs a git repository, and ${config.cwd} is not in one.`);
  const { confinement } = resolvePolicy(config, env, []);
  const programs = new TrustedPrograms(env.PATH, [
    workTree,
    ...(confinement ? writableRoots(confinement) : []),
  ]);

  const worktrees = makePrivateFolder(join(config.homes.tiro, "worktrees"));
  const folder = join(worktrees, randomHex(8), basename(workTree));
  // In two steps, because the new worktree's own config can name filters that the old one's does not.
  await runGit(programs, env, workTree, ["worktree", "add", "--detach", "--no-checkout", folder, "HEAD"]);
  await runGit(programs, env, folder, ["reset", "--hard", "--quiet"]);

  const cwd = join(folder, relative(workTree, config.cwd));
  mkdirSync(cwd, { recursive: true });
  return cwd;
}
