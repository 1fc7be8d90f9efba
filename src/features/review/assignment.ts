// What the reviewer is asked, for each kind of target.
import { TiroError } from "../../base/errors.ts";
import type { Site } from "../../engine/site.ts";
import type { ReviewTarget } from "../../protocol/extensions/review.ts";
import { Git } from "./git.ts";

const PLAIN_DIFF = [
  "--no-color",
  "--no-ext-diff",
  "--no-textconv",
  "--ignore-submodules=dirty",
  "--submodule=short",
];

export interface Assignment {
  readonly request: string;
  /** What git shows of the change, which spares the reviewer a step. */
  readonly evidence?: string;
}

export interface NothingToReview {
  readonly nothing: string;
}

export function labelOf(target: ReviewTarget): string {
  switch (target.type) {
    case "uncommittedChanges":
      return "the uncommitted changes";
    case "baseBranch":
      return `the changes against ${target.branch}`;
    case "commit":
      return `commit ${target.sha.replace(/^([0-9a-f]{7})[0-9a-f]{33,}$/, "$1")}${target.title ? `: ${target.title}` : ""}`;
    case "custom":
      return target.instructions.trim();
  }
}

export async function assignmentFor(
  target: ReviewTarget,
  site: Site,
  signal: AbortSignal,
): Promise<Assignment | NothingToReview> {
  if (target.type === "custom") {
    const request = target.instructions.trim();
    if (request === "") throw new TiroError("The review's instructions are empty. Say what to review.");
    return { request };
  }
  const git = await Git.open(site, signal);
  if (target.type === "baseBranch") return againstBranch(git, target.branch);
  return target.type === "commit" ? ofCommit(git, target.sha, target.title) : uncommitted(git);
}

async function uncommitted(git: Git): Promise<Assignment | NothingToReview> {
  const status = await git.read(
    "status",
    "--porcelain",
    "--untracked-files=normal",
    "--ignore-submodules=dirty",
  );
  if (!/^[ MTADRCU?]{2} /m.test(status)) return { nothing: "There are no uncommitted changes to review." };
  const head = await git.commitOf("HEAD");
  const diff = await git.read("diff", ...PLAIN_DIFF, head ?? "--cached", "--");
  return {
    request:
      "Review the uncommitted changes: staged, unstaged and untracked. A diff leaves out untracked files, so read those.",
    evidence: `${status}\n\n${diff}`,
  };
}

async function againstBranch(git: Git, branch: string): Promise<Assignment | NothingToReview> {
  // A checkout for CI often has the branch only as the remote's.
  const tip = (await git.commitOf(branch)) ?? (await git.commitOf(`origin/${branch}`));
  if (!tip) throw new TiroError(`There is no branch named ${branch}. Check the name, or fetch it.`);
  const head = await git.commitOf("HEAD");
  // A local branch often lags behind the remote's, whose newer commits are no part of the change.
  const tips = [tip, ...(await upstreamOf(git, branch))];
  const base = head && (await git.find("merge-base", head, ...tips))?.match(/^[0-9a-f]{40,64}$/m)?.[0];
  const request = `Review the changes that this branch would bring to ${branch}`;
  if (!base)
    return {
      request: `${request} (${tip}). No merge base was found, so work out with git where the two part.`,
    };

  const evidence = await git.read("diff", ...PLAIN_DIFF, base, "--");
  if (!hasDiff(evidence)) return { nothing: `There are no changes against ${branch} to review.` };
  return { request: `${request}. The merge base is ${base}, and \`git diff ${base}\` shows them.`, evidence };
}

async function upstreamOf(git: Git, branch: string): Promise<string[]> {
  const ref = `refs/heads/${branch}`;
  const lines = (await git.read("for-each-ref", "--format=%(refname) %(upstream)", ref)).split("\n");
  const upstream = lines.find((line) => line.startsWith(`${ref} `))?.slice(ref.length + 1);
  const commit = upstream && (await git.commitOf(upstream));
  return commit ? [commit] : [];
}

async function ofCommit(
  git: Git,
  name: string,
  title: string | undefined,
): Promise<Assignment | NothingToReview> {
  const sha = await git.commitOf(name);
  if (!sha) throw new TiroError(`There is no commit ${name}. Check it with git log, or fetch it.`);
  const evidence = await git.read(
    "show",
    ...PLAIN_DIFF,
    "--format=medium",
    "-m",
    "--first-parent",
    sha,
    "--",
  );
  if (!hasDiff(evidence)) return { nothing: `Commit ${name} has no changes to review.` };
  const titled = title ? ` (${JSON.stringify(title)})` : "";
  return {
    request: `Review the changes of commit ${sha}${titled}. The working tree may have moved on since; \`git show ${sha}:PATH\` gives a file as it was.`,
    evidence,
  };
}

function hasDiff(output: string): boolean {
  return /^diff --/m.test(output);
}
