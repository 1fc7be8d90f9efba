// How typed input passes the gate. A shell that was let in would otherwise run whatever is typed into it.
import { exceeds } from "../sandbox/exceeds.ts";
import { type Admission, type Passage, refusalOf } from "./admission.ts";
import type { GateTurn } from "./approver.ts";
import type { StdinEffect } from "./effect.ts";
import type { GateParts } from "./gate-parts.ts";
import { type Asking, askOrForbid, type Concern, type Forbidding } from "./judgement.ts";
import { restrictionOnTyped } from "./rules/assess-command.ts";
import { hasRestrictions } from "./rules/restricting.ts";
import { groundsOf } from "./rules/rule-set.ts";

const BEYOND_THREAD: Concern = {
  kind: "sandbox_approval",
  reason: "the command runs with more than the thread's permissions",
};

export async function passStdin<Result>(admission: Admission<StdinEffect, Result>): Promise<Passage<Result>> {
  const objection = judgeStdin(admission.effect, admission.parts, admission.turn);
  if (objection?.outcome === "forbid") return admission.forbid(objection);
  const ruled = objection && (await admission.ask(objection));
  if (ruled && !ruled.isApproved) return refusalOf(ruled);
  return admission.attempt(admission.effect.startedWith);
}

/** Undefined for most input, which needs no decision of its own: the command has had one. */
function judgeStdin(
  { chars, scripts, doubt, startedWith }: StdinEffect,
  { config, environment, grants, rules }: GateParts,
  { isStrict }: GateTurn,
): Asking | Forbidding | undefined {
  const rule = restrictionOnTyped(environment.shell, scripts, rules.current);
  if (rule?.decision === "forbidden") return { outcome: "forbid", ...groundsOf(rule, "forbids") };

  const concerns: Concern[] = rule ? [{ kind: "rules", ...groundsOf(rule, "asks about") }] : [];
  if (doubt && hasRestrictions(rules.current))
    concerns.push({ kind: "rules", reason: `${doubt}, so the rules cannot be checked against it` });
  // The user may have narrowed the thread's permissions since the command started.
  const isBeyondThread = startedWith.isElevated || exceeds(startedWith.confinement, grants.confinement);
  if (isBeyondThread && config.permissions.stdinApproval) concerns.push(BEYOND_THREAD);

  if ((concerns.length > 0 || isStrict) && chars.includes("\0"))
    return { outcome: "forbid", reason: "input with a NUL character cannot be reviewed" };
  if (concerns.length === 0) return undefined;
  return askOrForbid(concerns, config.approvalPolicy, {
    choices: [{ type: "accept", scope: "once" }],
    needsOwnReview: true,
  });
}
