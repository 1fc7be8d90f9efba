import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { ancestors, isInside, linkTarget, realPath } from "../base/paths.ts";
import type { Config, Homes, ProcessEnv } from "../config/config.ts";
import { findGitFolders } from "../config/git-folders.ts";
import {
  type Access,
  accessTo,
  type Confinement,
  type PathRule,
  PROTECTED_NAMES,
  settleRules,
} from "./confinement.ts";

const READABLE_IN_TIRO_HOME = ["output", "skills", "plugins", "memories", "worktrees"];
// Shell snapshots are copies of the user's environment, keys included.
const SECRETS_IN_CODEX_HOME = ["auth.json", ".credentials.json", "secrets", "shell_snapshots"];

export interface ResolvedPolicy {
  /** Undefined when the policy asks for no sandbox. */
  readonly confinement: Confinement | undefined;
  readonly warnings: readonly string[];
}

/** `ownCode` lists the files and folders that Tiro itself runs from. */
export function resolvePolicy(config: Config, env: ProcessEnv, ownCode: readonly string[]): ResolvedPolicy {
  const policy = config.sandboxPolicy;
  if (policy.type === "dangerFullAccess" || policy.type === "externalSandbox") {
    return { confinement: undefined, warnings: [] };
  }

  const requested = requestedRoots(config, env);
  const all = [...requested.workspaces, ...requested.temporary];
  const objections = new Map(all.map((root) => [root, objectionTo(root, all, config.homes)]));
  const accepted = (roots: string[]): string[] => [
    ...new Set(roots.filter((root) => !objections.get(root)).map((root) => realPath(root))),
  ];
  const workspaces = accepted(requested.workspaces);
  const roots = accepted(all);

  const protectedNames = roots.flatMap((root) => PROTECTED_NAMES.map((name) => join(root, name)));
  const loadedFrom = [...protectedNames, config.homes.tiro, config.homes.codex];
  const openings = settleRules([...rulesFor("write", roots), ...secretRules(config)]);
  const protections = rulesFor("read", [
    ...loadedFrom,
    ...workspaces.flatMap(gitFoldersOf),
    ...config.sourceFiles,
    ...ownCode,
  ]);
  // Making a path read-only must not reveal it, as a protected name that links into Tiro's home would.
  const rules = settleRules([
    ...openings,
    ...protections.filter(({ path }) => accessTo({ rules: openings }, path) !== "deny"),
  ]);
  const links = loadedFrom.flatMap((path) => {
    const target = linkTarget(path);
    return target !== undefined && roots.some((root) => isInside(path, root)) ? [{ path, target }] : [];
  });

  return {
    confinement: {
      rules,
      workspaces,
      links,
      deniedGlobs: [],
      globScanMaxDepth: undefined,
      hasDeniedReads: false,
      network: config.permissions.network ? "proxy" : policy.networkAccess ? "open" : "off",
      unixSockets: "own",
    },
    warnings: [...objections].flatMap(([root, why]) => (why ? [`${root} stays read-only: ${why}.`] : [])),
  };
}

function rulesFor(access: Access, paths: readonly string[]): PathRule[] {
  return paths.map((path) => ({ path: realPath(path), access }));
}

function requestedRoots(config: Config, env: ProcessEnv): { workspaces: string[]; temporary: string[] } {
  const policy = config.sandboxPolicy;
  if (policy.type !== "workspaceWrite") return { workspaces: [], temporary: [] };

  const temporary = policy.excludeSlashTmp ? [] : ["/tmp"];
  if (!policy.excludeTmpdirEnvVar && env.TMPDIR && isAbsolute(env.TMPDIR))
    temporary.push(resolve(env.TMPDIR));
  return { workspaces: [config.cwd, ...policy.writableRoots], temporary: temporary.filter(existsSync) };
}

/** Why `root` must not be made writable, if there is a reason. */
function objectionTo(root: string, allRoots: readonly string[], homes: Homes): string | undefined {
  const real = realPath(root);
  const home = [homes.tiro, homes.codex].map((path) => realPath(path)).find((path) => isInside(real, path));
  if (home && !isInside(real, join(home, "worktrees"))) return `it lies in ${home}, which holds settings`;

  const link = ancestors(root).find((path) => {
    if (linkTarget(path) === undefined) return false;
    const holder = realPath(dirname(path));
    return allRoots.some((other) => other !== root && isInside(holder, realPath(other)));
  });
  return link && `${link} is a link that a sandboxed command could have made; name its target instead`;
}

/** A linked worktree or a submodule keeps its hooks and config away from its `.git` file. */
function gitFoldersOf(workspace: string): string[] {
  const folders = findGitFolders(workspace);
  return folders ? [join(folders.workTree, ".git"), folders.gitDir, folders.commonDir] : [];
}

function secretRules({ homes, secretFiles }: Config): PathRule[] {
  const readable = READABLE_IN_TIRO_HOME.map((name) => join(homes.tiro, name));
  const secrets = SECRETS_IN_CODEX_HOME.map((name) => join(homes.codex, name));
  return [
    ...rulesFor("deny", [homes.tiro, join(homes.tiro, "auth.json"), ...secrets, ...secretFiles]),
    ...rulesFor("read", readable),
  ];
}
