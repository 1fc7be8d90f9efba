// `tiro review`.
import { TiroError } from "../../base/errors.ts";
import type { ReviewReport, ReviewTarget } from "../../protocol/extensions/review.ts";
import { type Arguments, UsageError } from "../cli/arguments.ts";
import type { Job } from "../exec/job.ts";
import { readPrompt } from "../exec/prompt.ts";
import { reportJson, reportSarif } from "./formats.ts";

const HAS_FINDINGS = 4;
const TARGETS = "--uncommitted, --base BRANCH, --commit SHA, or instructions";

export async function reviewJob(args: Arguments, place: { readonly projectRoot: string }): Promise<Job> {
  const threshold = thresholdOf(args.value("fail-on"));
  const format = args.value("format") ?? "text";
  if (format !== "text" && args.has("json") && !args.has("output-last-message"))
    throw new UsageError(`--json prints events, so --format ${format} needs -o FILE with it.`);
  let report: ReviewReport | undefined;

  return {
    op: { type: "review", target: await targetOf(args) },
    observe(event) {
      if (event.type === "itemCompleted" && event.item.type === "exitedReviewMode")
        report = event.item.report;
    },
    conclude(outcome) {
      if (!report || format === "text") return outcome;
      const document = format === "json" ? reportJson(report) : reportSarif(report, place.projectRoot);
      return { ...outcome, finalMessage: JSON.stringify(document, null, 2) };
    },
    // A finding with no priority must not slip through a gate.
    exitCode: () =>
      report?.findings.some(({ priority }) => (priority ?? 0) <= threshold) ? HAS_FINDINGS : 0,
  };
}

function thresholdOf(given: string | undefined): number {
  if (given === undefined) return Number.NEGATIVE_INFINITY;
  const digit = /^p?([0-3])$/i.exec(given)?.[1];
  if (digit === undefined)
    throw new UsageError(`--fail-on takes P0, P1, P2 or P3; "${given}" is none of them.`);
  return Number(digit);
}

async function targetOf(args: Arguments): Promise<ReviewTarget> {
  const [prompt] = args.operands;
  const [branch, sha, title] = [args.value("base"), args.value("commit"), args.value("title")];
  const count = [prompt, branch, sha, args.value("uncommitted")].filter(
    (given) => given !== undefined,
  ).length;
  if (title !== undefined && sha === undefined) throw new UsageError("--title goes with --commit.");
  if (count > 1) throw new UsageError(`Name one thing to review: ${TARGETS}.`);
  if (count === 0) throw new TiroError(`Say what to review: ${TARGETS}.`);

  if (branch !== undefined) return { type: "baseBranch", branch };
  if (sha !== undefined) return { type: "commit", sha, title };
  if (prompt === undefined) return { type: "uncommittedChanges" };
  return { type: "custom", instructions: await readPrompt(prompt, false) };
}
