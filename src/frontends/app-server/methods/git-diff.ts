// What a folder holds that no remote has.
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import type { Config } from "../../../config/config.ts";
import { configWith } from "../codex/overrides.ts";
import { absolutePath, type Call, type Methods, method } from "./method.ts";

const MAX_DIFF_MIB = 16;
const MAX_UNTRACKED_FILES = 500;
const GIT = ["git", "--no-pager", "--no-optional-locks", "-c", "core.fsmonitor=false"];
const DIFF = [
  "diff",
  "--binary",
  "--no-color",
  "--no-ext-diff",
  "--no-textconv",
  "--src-prefix=a/",
  "--dst-prefix=b/",
];

export const GIT_DIFF_METHODS: Methods = {
  gitDiffToRemote: method(v.object({ cwd: absolutePath }), async ({ cwd }, call) => {
    const git = new ReadOnlyGit(cwd, call);
    const sha = await nearestPushedCommit(git);
    const diffs = [await git.read(...DIFF, sha, "--")];
    for (const path of await untrackedFiles(git))
      diffs.push(await git.read(...DIFF, "--no-index", "--", "/dev/null", path));
    return { sha, diff: diffs.join("") };
  }),
};

async function nearestPushedCommit(git: ReadOnlyGit): Promise<string> {
  const unpushed = await git.read(
    "rev-list",
    "--boundary",
    "--topo-order",
    "HEAD",
    "--not",
    "--remotes",
    "--",
  );
  if (unpushed === "") return (await git.read("rev-parse", "HEAD")).trim();
  const boundaries = [...unpushed.matchAll(/^-(\w+)$/gm)].flatMap(([, sha]) => sha ?? []);
  if (boundaries.length === 0)
    throw new TiroError("No commit of this branch is on a remote. Push or fetch it first.");
  // After a merge there are several, and one that lies behind another is the worse base.
  const independent = await git.read("merge-base", "--independent", ...boundaries);
  return independent.slice(0, independent.indexOf("\n"));
}

async function untrackedFiles(git: ReadOnlyGit): Promise<string[]> {
  const listed = await git.read("ls-files", "-z", "--others", "--exclude-standard");
  // A repository inside this one is listed as a folder.
  const paths = listed.split("\0").filter((path) => path !== "" && !path.endsWith("/"));
  if (paths.length > MAX_UNTRACKED_FILES)
    throw new TiroError(`More than ${MAX_UNTRACKED_FILES} files are untracked. Add or ignore them first.`);
  return paths;
}

/** Runs at the repository's root, in a read-only sandbox, since a repository can name filters for git to run. */
class ReadOnlyGit {
  readonly #config: Config;
  readonly #call: Call;
  #room = MAX_DIFF_MIB * 1024 * 1024;

  constructor(cwd: string, call: Call) {
    const readIn = (folder: string): Config =>
      call.engine.readConfig(configWith(call.config, { cwd: folder, sandbox: "read-only" }));
    const { project } = readIn(cwd);
    if (!project.isGitRepository) throw new TiroError(`${cwd} is not in a git repository.`);
    this.#config = readIn(project.root);
    this.#call = call;
  }

  async read(...args: string[]): Promise<string> {
    const { engine, connection, stopping } = this.#call;
    const signal = AbortSignal.any([connection.closed, stopping]);
    const chunks: Record<"stdout" | "stderr", Buffer[]> = { stdout: [], stderr: [] };
    const onOutput = (stream: "stdout" | "stderr", chunk: Buffer): void => {
      this.#room -= chunk.length;
      if (this.#room >= 0) chunks[stream].push(chunk);
    };
    const request = { argv: [...GIT, ...args], variables: {}, tty: false, takesInput: false, onOutput };
    const command = await engine.runCommand(this.#config, request, signal);
    signal.addEventListener("abort", command.kill);
    const code = await command.exitCode.finally(() => signal.removeEventListener("abort", command.kill));

    if (this.#room < 0)
      throw new TiroError(`The diff is larger than ${MAX_DIFF_MIB} MiB. Push a part of it first.`);
    const foundDifference = code === 1 && args.includes("--no-index");
    if (code === 0 || foundDifference) return Buffer.concat(chunks.stdout).toString();
    throw new TiroError(`git ${args[0]} failed: ${Buffer.concat(chunks.stderr).toString().trim()}`);
  }
}
