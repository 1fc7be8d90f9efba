// The git worktrees that Tiro manages, each in worktrees/ID/NAME under its home.
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { describeError, TiroError } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import { realPath } from "../../base/paths.ts";
import { makePrivateFolder } from "../../base/private-files.ts";
import type { Config, ProcessEnv } from "../../config/config.ts";
import { findGitFolders, findMainRepository } from "../../config/git-folders.ts";
import type { CheckpointRequests, Worktree } from "../../protocol/checkpoints.ts";
import { writableRoots } from "../../sandbox/confinement.ts";
import { resolvePolicy } from "../../sandbox/resolve-policy.ts";
import { TrustedPrograms } from "../../sandbox/trusted-programs.ts";
import { runGit } from "./git.ts";
import { type Git, readOrigin, saveOrigin, WorktreeWork } from "./worktree-work.ts";

interface Found extends Omit<Worktree, "unmerged"> {
  /** Undefined if the repository is gone. */
  readonly work: WorktreeWork | undefined;
}

export async function createWorktree(config: Config, env: ProcessEnv): Promise<string> {
  const workTree = findGitFolders(config.cwd)?.workTree;
  if (!workTree) throw new TiroError(`--worktree needs a git repository, and ${config.cwd} is not in one.`);
  const git = gitFor(config, env, workTree);

  const folder = join(makePrivateFolder(worktreesOf(config)), randomHex(8), basename(workTree));
  // In two steps, because the new worktree's own config can name filters that the old one's does not.
  await git(workTree, ["worktree", "add", "--detach", "--no-checkout", folder, "HEAD"]);
  await git(folder, ["reset", "--hard", "--quiet"]);
  const base = (await git(folder, ["rev-parse", "HEAD"])).trim();
  saveOrigin(folder, { version: 1, repository: workTree, base });

  const cwd = join(folder, relative(workTree, config.cwd));
  mkdirSync(cwd, { recursive: true });
  return cwd;
}

export async function listWorktrees(config: Config, env: ProcessEnv): Promise<Worktree[]> {
  const listed: Worktree[] = [];
  for (const id of idsOf(config)) {
    const { work, ...found } = find(config, env, id);
    listed.push({ ...found, unmerged: await unmergedIn(work) });
  }
  return listed;
}

export async function applyWorktree(
  config: Config,
  env: ProcessEnv,
  id: string,
): Promise<CheckpointRequests["applyWorktree"]["result"]> {
  const { work, path } = find(config, env, id);
  if (!work) throw new TiroError(`The repository of ${path} is gone. Copy what you need by hand.`);
  return work.bringBack();
}

export async function removeWorktree(
  config: Config,
  env: ProcessEnv,
  id: string,
  force: boolean,
): Promise<{ path: string }> {
  const { work, path } = find(config, env, id);
  const unmerged = force ? [] : await unmergedIn(work);
  if (unmerged.length > 0) {
    throw new TiroError(
      `${path} holds work that is not merged: ${unmerged.join(", ")}. Bring it back with \`tiro worktree apply ${id}\`, or add --force to lose it.`,
    );
  }
  await work?.remove();
  for (const name of [id, `${id}.json`])
    rmSync(join(worktreesOf(config), name), { recursive: true, force: true });
  return { path };
}

/** What cannot be told counts as unmerged. */
async function unmergedIn(work: WorktreeWork | undefined): Promise<string[]> {
  if (!work) return ["whatever is in it, since it is cut off from its repository"];
  return work.unmerged().catch((error) => [`whatever is in it, since ${describeError(error)}`]);
}

function worktreesOf(config: Config): string {
  return realPath(join(config.homes.tiro, "worktrees"));
}

function idsOf(config: Config): string[] {
  const folder = worktreesOf(config);
  return existsSync(folder) ? readdirSync(folder).filter((name) => /^[0-9a-f]{8}$/.test(name)) : [];
}

function find(config: Config, env: ProcessEnv, id: string): Found {
  if (!idsOf(config).includes(id))
    throw new TiroError(`No worktree has the id "${id}". \`tiro worktree list\` shows them.`);
  const holder = join(worktreesOf(config), id);
  const [name = ""] = readdirSync(holder).filter((one) => existsSync(join(holder, one, ".git")));
  const path = join(holder, name);
  const folders = findGitFolders(path);
  // The repository must point back, since a command may have rewritten the worktree's own pointer.
  const main = folders && dirname(folders.workTree) === holder ? findMainRepository(folders) : undefined;
  if (main === undefined) return { id, path, repository: null, work: undefined };

  const origin = readOrigin(path);
  const repository = origin && existsSync(origin.repository) ? origin.repository : main;
  return { id, path, repository, work: new WorktreeWork(gitFor(config, env, repository), path, repository) };
}

function gitFor(config: Config, env: ProcessEnv, repository: string): Git {
  const { confinement } = resolvePolicy(config, env, []);
  const writable = [repository, worktreesOf(config), ...(confinement ? writableRoots(confinement) : [])];
  const programs = new TrustedPrograms(env.PATH, writable);
  return (cwd, args, options) => runGit(programs, env, cwd, args, options);
}
