// Where a repository stands, read from its files. No git runs, so nothing that the repository names can run.
import { join } from "node:path";
import { MAX_FILE_MIB, readLimited } from "../base/read-limited.ts";
import { findGitFolders } from "./git-folders.ts";

const COMMIT = /^[0-9a-f]{40}(?:[0-9a-f]{24})?$/;
// Git allows no part of a name to start with a dot. A repository with a reftable uses such a name as a stand-in.
const BRANCH = /^ref: refs\/heads\/(?!\.|.*\/\.)(.+)$/;

export interface GitHead {
  readonly sha: string | null;
  readonly branch: string | null;
  /** Without any credentials. */
  readonly originUrl: string | null;
}

export function readGitHead(cwd: string): GitHead | undefined {
  const folders = findGitFolders(cwd);
  if (!folders) return undefined;
  const { gitDir, commonDir } = folders;
  const head = textOf(join(gitDir, "HEAD"));
  const branch = BRANCH.exec(head)?.[1] ?? null;
  const tip = branch === null ? head : tipOf(`refs/heads/${branch}`, commonDir);
  const origin = originIn(textOf(join(commonDir, "config")));
  return { sha: COMMIT.test(tip) ? tip : null, branch, originUrl: origin && withoutCredentials(origin) };
}

/** The user of an `ssh://` or `git@` address is no secret, and the address does not work without it. */
export function withoutCredentials(url: string): string {
  return url.replace(/^(\w[\w+.-]*:\/\/)([^/]*)@/, (_all, scheme: string, user: string) =>
    scheme.includes("ssh") ? `${scheme}${user.split(":", 1).join()}@` : scheme,
  );
}

function tipOf(ref: string, commonDir: string): string {
  const loose = textOf(join(commonDir, ref));
  if (loose !== "") return loose;
  const packed = textOf(join(commonDir, "packed-refs")).split("\n");
  return packed.find((line) => line.endsWith(` ${ref}`))?.split(" ")[0] ?? "";
}

function originIn(config: string): string | null {
  const section = config.split(/^[ \t]*(?=\[)/m).find((part) => part.startsWith('[remote "origin"]'));
  return /^[ \t]*url[ \t]*=[ \t]*"?([^"\r\n]+)/m.exec(section ?? "")?.[1]?.trim() ?? null;
}

/** Empty for whatever is not a readable, ordinary file. */
function textOf(path: string): string {
  try {
    return readLimited(path, MAX_FILE_MIB).toString().trim();
  } catch {
    return "";
  }
}
