// What was done in a managed worktree, and how it gets back to the repository.
import { readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import * as v from "valibot";
import { describeError, TiroError } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import { writePrivateFile } from "../../base/private-files.ts";
import type { CheckpointRequests } from "../../protocol/checkpoints.ts";
import { statsAt } from "../checkpoints/disk.ts";
import { readRecord } from "../checkpoints/store.ts";
import type { GitOptions } from "./git.ts";

const ObjectIdSchema = v.pipe(v.string(), v.hexadecimal());

const OriginSchema = v.object({
  version: v.literal(1),
  repository: v.string(),
  /** The commit that it started from. */
  base: ObjectIdSchema,
  /** How it stood when its changes were last brought back. */
  applied: v.optional(v.object({ tree: ObjectIdSchema, head: ObjectIdSchema })),
});

// A look into a submodule would run the programs that its config names.
const DIFF = ["diff-tree", "-r", "--ignore-submodules=all"];
/** How `ls-files -t` marks a file that git does not expect in the work tree. */
const SKIPPED_TAG = "S ";

type Origin = v.InferOutput<typeof OriginSchema>;

export type Git = (cwd: string, args: readonly string[], options?: GitOptions) => Promise<string>;

interface Standing {
  readonly origin: Origin;
  readonly head: string;
  /** Its files as they are, committed or not. */
  readonly tree: string;
  /** What the repository already has. */
  readonly since: string;
  readonly paths: readonly string[];
  readonly nestedRepositories: readonly string[];
}

/** It lies beside the worktree, where no sandboxed command can write. */
export function readOrigin(worktree: string): Origin | undefined {
  return readRecord(`${dirname(worktree)}.json`, OriginSchema);
}

export function saveOrigin(worktree: string, origin: Origin): void {
  writePrivateFile(`${dirname(worktree)}.json`, JSON.stringify(origin));
}

export class WorktreeWork {
  readonly #git: Git;
  readonly #path: string;
  readonly #repository: string;

  constructor(git: Git, path: string, repository: string) {
    this.#git = git;
    this.#path = path;
    this.#repository = repository;
  }

  async unmerged(): Promise<string[]> {
    const { origin, head, tree, paths, nestedRepositories } = await this.#standing();
    const isKnown = head === origin.base || head === origin.applied?.head;
    const refs = ["for-each-ref", "--count=1", "--contains", head, "refs/heads", "refs/tags", "refs/remotes"];
    const isOnBranch = !isKnown && (await this.#ask(refs)) !== "";
    const areFilesSafe =
      paths.length === 0 || (isOnBranch && tree === (await this.#ask(["rev-parse", "HEAD^{tree}"])));
    return [
      ...(areFilesSafe ? [] : [`${paths.length} changed file${paths.length === 1 ? "" : "s"}`]),
      ...(isKnown || isOnBranch ? [] : ["commits that are on no branch"]),
      ...nestedRepositories.map((path) => `the repository ${path}`),
    ];
  }

  async bringBack(): Promise<CheckpointRequests["applyWorktree"]["result"]> {
    const { origin, head, tree, since, paths, nestedRepositories } = await this.#standing();
    if (paths.length > 0) {
      await this.#withScratchFile(async (patch) => {
        await this.#ask([...DIFF, "--patch", "--binary", `--output=${patch}`, since, tree]);
        await this.#git(this.#repository, ["apply", "--whitespace=nowarn", patch]).catch((error) => {
          const advice = `Nothing was changed. Commit the work in ${this.#path}, and merge that commit.`;
          throw new TiroError(`The changes do not fit any more: ${describeError(error)}\n${advice}`);
        });
      });
    }
    saveOrigin(this.#path, { ...origin, applied: { tree, head } });
    const notes = nestedRepositories.map(
      (path) => `${path} is a repository of its own, and was not brought back.`,
    );
    return { repository: this.#repository, paths, notes };
  }

  /** Forced, because git's own check would run `git status` in nested repositories. */
  async remove(): Promise<void> {
    await this.#git(this.#repository, ["worktree", "remove", "--force", this.#path]);
  }

  async #standing(): Promise<Standing> {
    const head = await this.#ask(["rev-parse", "HEAD"]);
    const origin = readOrigin(this.#path) ?? (await this.#likelyOrigin(head));
    const { tree, nestedRepositories } = await this.#withScratchFile((index) => this.#writeTree(index));
    // No ref holds the applied tree, so git may have collected it.
    const applied =
      origin.applied &&
      (await this.#ask(["rev-parse", `${origin.applied.tree}^{tree}`]).catch(() => undefined));
    const since = applied ?? origin.base;
    const paths = await this.#names([...DIFF, "--name-only", "-z", since, tree]);
    return { origin, head, tree, since, paths, nestedRepositories };
  }

  async #likelyOrigin(head: string): Promise<Origin> {
    const base = (await this.#git(this.#repository, ["merge-base", "HEAD", head])).trim();
    return { version: 1, repository: this.#repository, base };
  }

  /** Not by `git add`, which fails on some nested repositories and runs the programs of others. */
  async #writeTree(index: string): Promise<Pick<Standing, "tree" | "nestedRepositories">> {
    const paths = await this.#pathsThatMayDiffer();
    const isFolder = new Map(paths.map((path) => [path, statsAt(join(this.#path, path))?.isDirectory()]));
    const update = (flags: readonly string[], names: readonly string[]): Promise<string> =>
      this.#ask(["update-index", "-z", ...flags, "--stdin"], {
        index,
        input: names.map((name) => `${name}\0`).join(""),
      });

    const folders = paths.filter((path) => isFolder.get(path));
    const nestedRepositories = folders.filter((path) => readdirSync(join(this.#path, path)).includes(".git"));
    await this.#ask(["read-tree", "HEAD"], { index });
    const submodules = new Set(
      (await this.#names(["ls-files", "-z", "--stage"], { index })).flatMap(
        (line) => /^160000 .*?\t(.*)$/s.exec(line)?.[1] ?? [],
      ),
    );
    await update(
      ["--force-remove"],
      paths.filter((path) => isFolder.get(path) !== false && !submodules.has(path)),
    );
    await update(
      ["--add", "--replace"],
      paths.filter((path) => isFolder.get(path) === false),
    );
    return { tree: await this.#ask(["write-tree"], { index }), nestedRepositories };
  }

  /** What a sparse checkout leaves out is absent without having been deleted, and stays as HEAD has it. */
  async #pathsThatMayDiffer(): Promise<string[]> {
    const tagged = await this.#names(["ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard"]);
    const untagged = (line: string): string => line.slice("H ".length);
    const inHead = await this.#names(["ls-tree", "-r", "-z", "--name-only", "HEAD"]);
    const paths = [...new Set([...tagged.map(untagged), ...inHead].map((path) => path.replace(/\/$/, "")))];
    if (paths.some((path) => path.includes("\uFFFD")))
      throw new TiroError("it has a file whose name is not UTF-8");
    const leftOut = new Set(tagged.filter((line) => line.startsWith(SKIPPED_TAG)).map(untagged));
    return paths.filter((path) => !leftOut.has(path) || statsAt(join(this.#path, path)) !== undefined);
  }

  async #ask(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.#git(this.#path, args, options)).trim();
  }

  async #names(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.#git(this.#path, args, options)).split("\0").filter(Boolean);
  }

  async #withScratchFile<Result>(work: (path: string) => Promise<Result>): Promise<Result> {
    const path = `${dirname(this.#path)}.${randomHex(8)}.tmp`;
    try {
      return await work(path);
    } finally {
      rmSync(path, { force: true });
    }
  }
}
