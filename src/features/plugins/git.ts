// Fetches one commit of a repository that somebody else wrote.
import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { TiroError } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import { realPath } from "../../base/paths.ts";
import { makePrivateFolder } from "../../base/private-files.ts";
import { httpUrl } from "../../base/urls.ts";
import type { Config } from "../../config/config.ts";
import { runGit } from "../../environment/local/git.ts";
import { writableRoots } from "../../sandbox/confinement.ts";
import { resolvePolicy } from "../../sandbox/resolve-policy.ts";
import { TrustedPrograms } from "../../sandbox/trusted-programs.ts";

const FETCH_TIMEOUT_MS = 5 * 60_000;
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
  const { env } = config.options;
  const { confinement } = resolvePolicy(config, env, []);
  const programs = new TrustedPrograms(env.PATH, confinement ? writableRoots(confinement) : []);
  const folder = realPath(
    makePrivateFolder(join(config.homes.tiro, "marketplaces", `.fetch-${randomHex(8)}`)),
  );
  const git = (args: readonly string[], input?: string) => runGit(programs, env, folder, args, { input });
  try {
    await git(["init", "--quiet", "--template="]);
    await fetchCommit(url, revision, folder, programs, config);
    if (source.folders?.length)
      await git(["sparse-checkout", "set", "--cone", "--stdin"], source.folders.join("\n"));
    await git(["checkout", "--quiet", "--detach", "FETCH_HEAD"]);
    await rm(join(folder, ".git"), { recursive: true });
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function revisionOf({ ref = "HEAD", sha }: GitSource): string {
  if (sha !== undefined && !SHA_FORM.test(sha))
    throw new TiroError(`${JSON.stringify(sha)} is not a commit's hash. Give all of its digits.`);
  if (!REF_FORM.test(ref))
    throw new TiroError(`${JSON.stringify(ref)} is not a branch, tag or commit. Check its name.`);
  return sha ?? ref;
}

function fetchCommit(
  url: string,
  revision: string,
  cwd: string,
  programs: TrustedPrograms,
  config: Config,
): Promise<void> {
  const env = {
    ...Object.fromEntries(Object.entries(config.options.env).filter(([name]) => PASSED_ON.test(name))),
    ...programs.environment,
    GIT_ALLOW_PROTOCOL: TRANSPORTS,
    GIT_TERMINAL_PROMPT: "0",
  };
  const options = ["--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"];
  const args = [
    "-c",
    "core.hooksPath=/dev/null",
    "-c",
    "core.fsmonitor=false",
    "fetch",
    ...options,
    "--",
    url,
    revision,
  ];
  return new Promise((resolve, reject) => {
    const git = programs.find("git");
    if (!git) throw new TiroError("git was not found outside the writable folders. Install it.");
    execFile(git, args, { cwd, env, timeout: FETCH_TIMEOUT_MS }, (error, _stdout, stderr) => {
      if (!error) return resolve();
      const cause = error.killed ? "it took too long" : stderr.trim().split("\n")[0] || error.message;
      reject(
        new TiroError(
          `Cannot fetch ${revision} of ${url}: ${cause}\nCheck the address, and that git can reach it.`,
        ),
      );
    });
  });
}
