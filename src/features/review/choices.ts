import type { Site } from "../../engine/site.ts";
import type { ReviewChoices } from "../../protocol/extensions/review.ts";
import { Git } from "./git.ts";

const LISTED = 100;
const PATIENCE_MS = 30_000;

export async function listChoices(site: Site): Promise<ReviewChoices> {
  const git = await Git.open(site, AbortSignal.timeout(PATIENCE_MS));
  if (!(await git.commitOf("HEAD"))) return { branches: [], commits: [] };
  const format = "--format=%(HEAD)%(symref) %(refname:short)";
  const refs = await git.read("for-each-ref", "--sort=-committerdate", format, "refs/heads", "refs/remotes");
  const log = await git.read("log", `--max-count=${LISTED}`, "--format=%H %s");
  return {
    branches: Array.from(refs.matchAll(/^ {2}(\S+)$/gm), ([, name = ""]) => name).slice(0, LISTED),
    commits: Array.from(log.matchAll(/^([0-9a-f]{40,64}) ?(.*)$/gm), ([, sha = "", title = ""]) => ({
      sha,
      title,
    })),
  };
}
