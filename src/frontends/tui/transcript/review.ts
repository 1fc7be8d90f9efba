import type { ReviewItem } from "../../../protocol/extensions/review.ts";
import { plural } from "../format.ts";
import { note, type View } from "./cell.ts";

/** The request and the findings are messages of their own. */
export function reviewLines(item: ReviewItem, view: View): string[] {
  if (item.type === "enteredReviewMode") return [];
  if (!item.report) return note(item.review)(view);
  const { findings, verdict } = item.report;
  if (findings.length === 0 && !verdict) return [];
  const judged = verdict ? `; the change looks ${verdict}` : "";
  return note(`Review finished: ${plural(findings.length, "finding")}${judged}`)(view);
}
