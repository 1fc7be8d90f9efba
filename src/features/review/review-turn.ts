// A review as a turn of the thread that asks for it.
import { TiroError } from "../../base/errors.ts";
import { uuidV7 } from "../../base/ids.ts";
import { framed } from "../../context/frames.ts";
import { tokensOfText } from "../../context/tokens.ts";
import type { FeatureContext, FeatureTurn } from "../../engine/feature.ts";
import type { ReviewReport, ReviewTarget } from "../../protocol/extensions/review.ts";
import type { Item } from "../../protocol/items.ts";
import { type Assignment, assignmentFor, labelOf } from "./assignment.ts";
import { parseReport, reportText } from "./report.ts";
import { ReviewerThread } from "./reviewer-thread.ts";

const MAX_EVIDENCE_TOKENS = 20_000;
const MAX_EVIDENCE_SHARE = 0.25;
const NO_FINDINGS = { findings: [], verdict: null, confidence: null } as const;

export async function review(
  context: FeatureContext,
  target: ReviewTarget,
  turn: FeatureTurn,
): Promise<void> {
  const subject = labelOf(target);
  const asked = target.type === "custom" ? subject : `Review ${subject}`;
  show(turn, { type: "enteredReviewMode", id: uuidV7(), review: subject });
  show(turn, { type: "userMessage", id: uuidV7(), content: [{ type: "text", text: asked }] });

  let reviewer: ReviewerThread | undefined;
  let report: ReviewReport | undefined;
  try {
    const assignment = await assignmentFor(target, context.sites[0], turn.signal);
    if ("nothing" in assignment) {
      const reason = "git shows no change";
      turn.report.decide({ kind: "findings", by: "code", outcome: "skipped", subject, reason });
      report = { ...NO_FINDINGS, explanation: assignment.nothing };
    } else {
      reviewer = await ReviewerThread.open(context, turn);
      const prompt = promptOf(assignment, context.model.contextWindow);
      report = await obtainReport(reviewer, prompt, { subject, turn, cwd: context.sites[0].config.cwd });
    }
  } finally {
    await reviewer?.close();
    const text = report ? reportText(report) : "The review did not finish.";
    show(turn, { type: "exitedReviewMode", id: uuidV7(), review: text, report });
  }

  const text = reportText(report);
  show(turn, { type: "agentMessage", id: uuidV7(), text, phase: null });
  // So that "fix the first one" means something in the next turn.
  context.post({ role: "user", text: framed("review_request", asked) });
  context.post({ role: "assistant", text });
}

function show({ report }: FeatureTurn, item: Item): void {
  // A message starts empty, as a streamed one does.
  const isMessage = item.type === "agentMessage";
  report.emit({ type: "itemStarted", item: isMessage ? { ...item, text: "" } : item });
  if (isMessage) report.emit({ type: "itemDelta", itemId: item.id, delta: item.text });
  report.emit({ type: "itemCompleted", item });
}

/** A diff that was cut to fit would pass for the whole change, so a long one is left to the reviewer. */
function promptOf({ request, evidence }: Assignment, contextWindow: number): string {
  const limit = Math.min(MAX_EVIDENCE_TOKENS, contextWindow * MAX_EVIDENCE_SHARE);
  if (evidence === undefined) return request;
  if (tokensOfText(evidence) > limit) return `${request}\nThe diff is long. Read it with git, file by file.`;
  return `${request}\n\n${framed("git_output", evidence)}`;
}

async function obtainReport(
  reviewer: ReviewerThread,
  prompt: string,
  { subject, turn, cwd }: { readonly subject: string; readonly turn: FeatureTurn; readonly cwd: string },
): Promise<ReviewReport> {
  const about = { kind: "findings", subject } as const;
  const answer = await reviewer.ask(prompt);
  let report = parseReport(answer, cwd);
  if ("problem" in report) {
    turn.report.decide({ ...about, by: "code", outcome: "retried", reason: report.problem });
    const repair = `That is no valid report: ${report.problem}. Give the same review as the JSON object alone.`;
    report = parseReport(await reviewer.ask(repair), cwd);
  }
  if ("problem" in report) {
    turn.report.decide({ ...about, by: "code", outcome: "failed", reason: report.problem });
    throw new TiroError(
      `The review failed: the reviewer gave no valid report, even when asked again (${report.problem}). Try again, or set review_model. It wrote:\n\n${answer || "(nothing)"}`,
    );
  }
  const reason = `it has ${report.findings.length} finding${report.findings.length === 1 ? "" : "s"}`;
  turn.report.decide({ ...about, by: "model", outcome: "reported", reason });
  return report;
}
