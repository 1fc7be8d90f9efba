import { TiroError } from "../../base/errors.ts";
import type { ReviewTarget } from "../../protocol/extensions/review.ts";

export const REVIEW_USAGE = "[--base BRANCH | --commit SHA | INSTRUCTIONS]";

/** What the words after `/review` ask for. */
export function typedTarget(argument: string): ReviewTarget {
  const words = argument.trim();
  if (words === "" || words === "--uncommitted") return { type: "uncommittedChanges" };
  if (!words.startsWith("--")) return { type: "custom", instructions: words };
  const [, flag, name] = /^--(base|commit)[=\s]\s*(\S+)$/.exec(words) ?? [];
  if (name === undefined) throw new TiroError(`Use /review ${REVIEW_USAGE}.`);
  return flag === "base" ? { type: "baseBranch", branch: name } : { type: "commit", sha: name };
}
