// A review's report for programs.
import { relative, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { isInside } from "../../base/paths.ts";
import { VERSION } from "../../base/version.ts";
import type { Finding, ReviewReport } from "../../protocol/extensions/review.ts";

const LEVELS = ["error", "error", "warning", "note"];

/** The names are those of Codex's reviewer, which scripts already read. */
export function reportJson({ findings, verdict, explanation, confidence }: ReviewReport): object {
  return {
    findings: findings.map(({ title, body, priority, confidence, location }) => ({
      title,
      body,
      priority,
      confidence_score: confidence,
      code_location: location && {
        absolute_file_path: location.path,
        line_range: { start: location.start, end: location.end },
      },
    })),
    overall_correctness: verdict && `patch is ${verdict}`,
    overall_explanation: explanation,
    overall_confidence_score: confidence,
  };
}

export function reportSarif({ findings }: ReviewReport, root: string): object {
  const rules = [...new Set(findings.map(ruleOf))].map((id) => ({
    id,
    shortDescription: { text: `Review finding (${id})` },
  }));
  const results = findings.map((finding) => ({
    ruleId: ruleOf(finding),
    level: LEVELS[finding.priority ?? 0],
    message: { text: `${finding.title}\n\n${finding.body}`.trimEnd() },
    locations: finding.location ? [sarifLocation(finding.location, root)] : [],
  }));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "Tiro", version: VERSION, rules } }, results }],
  };
}

function ruleOf({ priority }: Finding): string {
  return priority === null ? "unranked" : `P${priority}`;
}

function sarifLocation({ path, start, end }: NonNullable<Finding["location"]>, root: string): object {
  // Through a buffer, since half a surrogate pair has no URI.
  const parts = Buffer.from(relative(root, path)).toString().split(sep);
  const artifactLocation = isInside(path, root)
    ? { uri: parts.map(encodeURIComponent).join("/"), uriBaseId: "%SRCROOT%" }
    : { uri: pathToFileURL(path).href };
  return { physicalLocation: { artifactLocation, region: { startLine: start, endLine: end } } };
}
