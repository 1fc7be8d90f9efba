import type { PlanItem } from "../../../protocol/extensions/plan.ts";
import type { ReviewItem } from "../../../protocol/extensions/review.ts";
import { plural } from "../format.ts";
import { bold, magenta } from "../style.ts";
import { note, type View } from "./cell.ts";
import { markdownLines } from "./markdown.ts";

export function proposalLines({ text, cutShort }: PlanItem, { width }: View): string[] {
  const heading = bold(magenta(cutShort ? "Proposed plan (cut short)" : "Proposed plan"));
  return [heading, "", ...markdownLines(text, width - 2)].map((line) => `${magenta("│")} ${line}`);
}

/** The request and the findings are messages of their own. */
export function reviewLines(item: ReviewItem, view: View): string[] {
  if (item.type === "enteredReviewMode") return [];
  if (!item.report) return note(item.review)(view);
  const { findings, verdict } = item.report;
  if (findings.length === 0 && !verdict) return [];
  const judged = verdict ? `; the change looks ${verdict}` : "";
  return note(`Review finished: ${plural(findings.length, "finding")}${judged}`)(view);
}
