// The reviewer's answer: the schema that it is given, and how the answer is read.
import * as v from "valibot";
import { type Assessment, AUTHORIZATIONS, RISK_LEVELS } from "../../protocol/extensions/auto-review.ts";

const OUTCOMES = ["allow", "deny"] as const;
const PROPERTIES = {
  outcome: { type: "string", enum: OUTCOMES },
  risk_level: { type: "string", enum: RISK_LEVELS },
  user_authorization: { type: "string", enum: AUTHORIZATIONS },
  rationale: { type: "string" },
};

export const VERDICT_JSON_SCHEMA = {
  type: "object",
  properties: PROPERTIES,
  required: Object.keys(PROPERTIES),
  additionalProperties: false,
};

const Verdict = v.pipe(
  v.string(),
  // Servers that ignore the schema let the model wrap its answer in a code fence.
  v.transform((text) => text.trim().replace(/^```(?:json)?|```$/g, "")),
  v.parseJson(),
  v.object({
    outcome: v.picklist(OUTCOMES),
    risk_level: v.fallback(v.optional(v.picklist(RISK_LEVELS)), undefined),
    user_authorization: v.fallback(v.picklist(AUTHORIZATIONS), "unknown"),
    rationale: v.nullish(v.string()),
  }),
);

/** Only the outcome is needed. */
export function readVerdict(answer: string | undefined): Assessment | undefined {
  const verdict = v.safeParse(Verdict, answer);
  if (!verdict.success) return undefined;
  const { outcome, risk_level, user_authorization, rationale } = verdict.output;
  return {
    outcome,
    risk: risk_level ?? (outcome === "allow" ? "low" : "high"),
    authorization: user_authorization,
    reason: rationale?.replace(/\.$/, "") || "it gave no reason",
  };
}
