// The reviewer's answer as a report, and a report as text.
import { resolve } from "node:path";
import * as v from "valibot";
import type { Finding, ReviewReport } from "../../protocol/extensions/review.ts";

const TITLE_PRIORITY = /^\s*\[P([0-3])\]\s*/;
const UNRANKED = -1;

// A detail that cannot be read must not cost the finding.
const orNull = <Schema extends v.GenericSchema>(schema: Schema) => v.fallback(v.nullable(schema), null);
const score = orNull(v.pipe(v.number(), v.minValue(0), v.maxValue(1)));
const line = orNull(v.pipe(v.number(), v.safeInteger(), v.minValue(1)));

const FindingSchema = v.object({
  title: v.pipe(v.string(), v.nonEmpty()),
  body: v.nullish(v.string(), ""),
  priority: orNull(v.picklist([0, 1, 2, 3])),
  confidence_score: score,
  code_location: orNull(
    v.object({
      absolute_file_path: v.pipe(v.string(), v.nonEmpty()),
      line_range: orNull(v.object({ start: line, end: line })),
    }),
  ),
});

const AnswerSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    findings: v.array(FindingSchema),
    overall_correctness: orNull(v.string()),
    overall_explanation: v.nullish(v.string(), ""),
    overall_confidence_score: score,
  }),
);

/** Gives what is wrong with the answer if it holds no report. */
export function parseReport(answer: string, cwd: string): ReviewReport | { readonly problem: string } {
  const parsed = v.safeParse(AnswerSchema, answer.slice(answer.indexOf("{"), answer.lastIndexOf("}") + 1));
  if (!parsed.success) {
    const field = v.getDotPath(parsed.issues[0]);
    return { problem: field ? `\`${field}\` is missing or has the wrong type` : "it is not a JSON object" };
  }
  const { findings, overall_correctness, overall_explanation, overall_confidence_score } = parsed.output;
  return {
    findings: findings
      .map((finding) => findingOf(finding, cwd))
      .sort((a, b) => (a.priority ?? UNRANKED) - (b.priority ?? UNRANKED)),
    verdict: verdictOf(overall_correctness ?? ""),
    explanation: overall_explanation.trim(),
    confidence: overall_confidence_score,
  };
}

function verdictOf(words: string): ReviewReport["verdict"] {
  if (/incorrect|not correct/i.test(words)) return "incorrect";
  return /correct/i.test(words) ? "correct" : null;
}

function findingOf(given: v.InferOutput<typeof FindingSchema>, cwd: string): Finding {
  const { title, code_location: place } = given;
  const inTitle = TITLE_PRIORITY.exec(title)?.[1];
  const start = place?.line_range?.start ?? 1;
  const end = Math.max(start, place?.line_range?.end ?? start);
  return {
    title: title.replace(TITLE_PRIORITY, "").replace(/\s+/g, " ").trim(),
    body: given.body.trim(),
    priority: given.priority ?? (inTitle === undefined ? null : Number(inTitle)),
    confidence: given.confidence_score,
    location: place && { path: resolve(cwd, place.absolute_file_path), start, end },
  };
}

export function reportText({ explanation, findings }: ReviewReport): string {
  if (findings.length === 0) return explanation || "The reviewer found nothing to report.";
  const heading = findings.length === 1 ? "Review comment:" : "Full review comments:";
  return [explanation, heading, ...findings.map(findingText)].filter(Boolean).join("\n\n");
}

function findingText({ title, body, priority, location }: Finding): string {
  const rank = priority === null ? "" : `[P${priority}] `;
  const place = location ? ` — ${location.path}:${location.start}-${location.end}` : "";
  return `- ${rank}${title}${place}\n${body.replace(/^(?=.)/gm, "  ")}`.trimEnd();
}
