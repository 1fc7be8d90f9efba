// Fetches one commit of a repository that somebody else wrote.
import { rm } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { TiroError } from "../../base/errors.ts";
import { httpUrl } from "../../base/urls.ts";
import type { Config } from "../../config/config.ts";
import { runGit } from "../../environment/local/git.ts";
import { passedOn, runIn, type Scratch, withScratch } from "./fetching.ts";

const TRANSPORTS = "https:http:ssh:git:file";
const URL_FORM = /^((https?|ssh|git):\/\/[\w[]|file:\/\/\/|\w[\w.-]*@\w[\w.-]*:[\w~/])\S*$/;
const GITHUB_NAME = /^\w[\w.-]*\/[\w.-]+$/;
const REF_FORM = /^\w[\w./+@-]*$/;
const SHA_FORM = /^([\da-f]{40}|[\da-f]{64})$/i;
/** What git needs to reach a server as the user. */
const PASSED_ON =
  /^(HOME|XDG_\w+|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK|GIT_SSL_CA\w+|SSL_CERT_\w+|GH_TOKEN|GITHUB_TOKEN|(https?|all|no)_proxy)$/i;

export interface GitSource {
  readonly url: string;
  readonly ref?: string | undefined;
  readonly sha?: string | undefined;
  /** If there are any, only these folders are checked out. */
  readonly folders?: readonly string[] | undefined;
}

/** The URL that a person's text stands for. Throws unless git can only take it for an address. */
export function gitUrl(written: string): string {
  const web = httpUrl(written);
  if (web?.username || web?.password)
    throw new TiroError(
      "The git URL holds credentials, which would be saved. Leave them to git's credential helper.",
    );
  if (GITHUB_NAME.test(written)) return `https://github.com/${written.replace(/\.git$/, "")}.git`;
  if (URL_FORM.test(written) || isAbsolute(written)) return written;
  throw new TiroError(
    `${JSON.stringify(written)} is not a git address. Give OWNER/REPO, or an https, ssh or file URL.`,
  );
}

/** Calls `use` with a folder that holds the commit's files, and removes that afterwards. */
export async function withCheckout<Result>(
  source: GitSource,
  config: Config,
  use: (folder: string) => Promise<Result>,
): Promise<Result> {
  const [url, revision] = [gitUrl(source.url), revisionOf(source)];
  return withScratch(config, async (scratch) => {
    const { folder, programs } = scratch;
    const git = (args: readonly string[], input?: string) =>
      runGit(programs, config.options.env, folder, args, { input });
    await git(["init", "--quiet", "--template="]);
    await fetchCommit(url, revision, scratch, config);
    if (source.folders?.length)
      await git(["sparse-checkout", "set", "--cone", "--stdin"], source.folders.join("\n"));
    await git(["checkout", "--quiet", "--detach", "FETCH_HEAD"]);
    await rm(join(folder, ".git"), { recursive: true });
    return use(folder);
  });
}

function revisionOf({ ref = "HEAD", sha }: GitSource): string {
  if (sha !== undefined && !SHA_FORM.test(sha))
    throw new TiroError(`${JSON.stringify(sha)} is not a commit's hash. Give all of its digits.`);
  if (!REF_FORM.test(ref))
    throw new TiroError(`${JSON.stringify(ref)} is not a branch, tag or commit. Check its name.`);
  return sha ?? ref;
}

function fetchCommit(url: string, revision: string, scratch: Scratch, config: Config): Promise<unknown> {
  const settings = ["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"];
  const options = ["--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"];
  return runIn(scratch, {
    program: "git",
    args: [...settings, "fetch", ...options, "--", url, revision],
    env: { ...passedOn(config, PASSED_ON), GIT_ALLOW_PROTOCOL: TRANSPORTS, GIT_TERMINAL_PROMPT: "0" },
    explain: (cause) =>
      `Cannot fetch ${revision} of ${url}: ${cause}\nCheck the address, and that git can reach it.`,
  });
}
