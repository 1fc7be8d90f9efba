// Whether a command runs, needs approval or is refused. Pure: the gate acts on the answer.
import type { ApprovalAnswer, Reach } from "../protocol/approvals.ts";
import type { Denial } from "../sandbox/denial.ts";
import { describePermissions } from "./describe.ts";
import type { CommandEffect } from "./effect.ts";
import { objectionToGrant } from "./judge-access.ts";
import {
  type Asking,
  allowInSandbox,
  askOrForbid,
  type Concern,
  type Forbidding,
  type Judgement,
  onceOrForThread,
  SANDBOXED,
  type Situation,
  UNSANDBOXED,
  UNTRUSTED_CONCERN,
} from "./judgement.ts";
import { type Assessment, assessCommand } from "./rules/assess-command.ts";
import { proposePrefix } from "./rules/propose-rule.ts";
import { hasRestrictions } from "./rules/restricting.ts";
import { groundsOf, type RuleSet } from "./rules/rule-set.ts";

export interface CommandSituation extends Situation {
  readonly rules: RuleSet;
  /** False when requirements keep every command in the sandbox that nobody has approved leaving it. */
  readonly rulesMayLeaveSandbox: boolean;
  /** Whether this word of the command names a file in a skill's folder. */
  isSkillScript(word: string): boolean;
}

export function judgeCommand(effect: CommandEffect, situation: CommandSituation): Judgement {
  const assessment = assessCommand(effect, situation.rules);
  const { restriction, allowedBy } = assessment;
  if (restriction?.decision === "forbidden")
    return { outcome: "forbid", ...groundsOf(restriction, "forbids") };

  const rule = restriction ? undefined : allowedBy?.[0];
  const leavesByRule = rule !== undefined && rulesLiftSandbox(situation);
  const beyond = leavesByRule ? undefined : beyondSandbox(effect, situation);
  if (beyond && "outcome" in beyond) return beyond;

  const reach = leavesByRule || !situation.confinement ? UNSANDBOXED : (beyond?.reach ?? SANDBOXED);
  const concerns = [
    ...(restriction ? [{ kind: "rules" as const, ...groundsOf(restriction, "asks about") }] : []),
    ...unreadableConcerns(assessment, situation),
    ...(beyond ? [beyond.concern] : []),
    ...(rule ? [] : unmatchedConcerns(assessment, situation)),
    ...concernsOutsideSandbox(effect, assessment, reach, situation),
  ];
  if (concerns.length === 0) {
    return rule ? { outcome: "allow", reach, ...groundsOf(rule, "allows") } : allowInSandbox(situation);
  }
  const choices = [...onceOrForThread(reach), ...standingChoices(effect, assessment, situation)];
  return ask(concerns, assessment, situation, { choices, needsOwnReview: reach !== SANDBOXED });
}

/**
 * Whether to offer running a command again after the sandbox has denied it something. Under `on-request` the
 * model is only told, and asks for itself.
 */
export function judgeRetry(
  effect: CommandEffect,
  denial: Denial,
  situation: CommandSituation,
): Asking | undefined {
  if (situation.approvalPolicy === "on-request" || !situation.hasApprover) return undefined;
  const narrow = denial.remedy && !objectionToGrant(denial.remedy, situation) ? denial.remedy : undefined;
  const assessment = assessCommand(effect, situation.rules);
  const choices = [
    ...(narrow ? onceOrForThread({ type: "widened", permissions: narrow }) : []),
    ...(mayDropSandbox(situation) ? onceOrForThread(UNSANDBOXED) : []),
    ...standingChoices(effect, assessment, situation),
  ];
  const concern: Concern = {
    kind: "sandbox_approval",
    reason: `the sandbox denied it ${denial.what}; it can run again with more`,
  };
  const judgement = ask([concern], assessment, situation, { choices, needsOwnReview: true });
  return choices.length > 0 && judgement.outcome === "ask" ? judgement : undefined;
}

/** Denied reads hold only inside a sandbox, so where there are any, only the model's own request widens it. */
function mayDropSandbox({ confinement, mayLeaveSandbox }: Situation): boolean {
  return mayLeaveSandbox && !confinement?.hasDeniedReads;
}

function rulesLiftSandbox(situation: CommandSituation): boolean {
  return situation.rulesMayLeaveSandbox && mayDropSandbox(situation);
}

function beyondSandbox(
  { escalation, justification }: CommandEffect,
  situation: Situation,
): { reach: Reach; concern: Concern } | Forbidding | undefined {
  const { confinement, enforcement, mayLeaveSandbox } = situation;
  if (!confinement) return undefined;
  const wanting = (reach: Reach, reason: string): { reach: Reach; concern: Concern } | Forbidding => {
    if (reach.type === "unsandboxed" && !mayLeaveSandbox) {
      return {
        outcome: "forbid",
        reason: `${reason}, which the requirements rule out`,
        source: "requirements.toml",
      };
    }
    return { reach, concern: { kind: "sandbox_approval", reason } };
  };

  if (enforcement.level === "none")
    return wanting(UNSANDBOXED, `it would run with no sandbox, because ${enforcement.detail}`);
  if (!escalation) return undefined;
  const why = justification ? ` ("${justification}")` : "";
  if (escalation === "unsandboxed") return wanting(UNSANDBOXED, `it asks to run outside the sandbox${why}`);
  const reach: Reach = { type: "widened", permissions: escalation };
  return (
    objectionToGrant(escalation, situation) ??
    wanting(reach, `it asks for ${describePermissions(escalation)}${why}`)
  );
}

/** The shell may make sense of what Tiro's parser could not, and run a command that a rule restricts. */
function unreadableConcerns(
  { isUnderstood, restriction }: Assessment,
  { rules }: CommandSituation,
): Concern[] {
  const mayHideRestricted = !isUnderstood && !restriction && hasRestrictions(rules);
  return mayHideRestricted
    ? [{ kind: "rules", reason: "it cannot be parsed, so the rules cannot be checked against it" }]
    : [];
}

function unmatchedConcerns({ danger }: Assessment, { approvalPolicy }: Situation): Concern[] {
  if (danger) return [{ kind: "sandbox_approval", reason: danger }];
  return approvalPolicy === "untrusted" ? [UNTRUSTED_CONCERN] : [];
}

/** What the sandbox would have contained is worth a question, but is not refused for want of someone to ask. */
function concernsOutsideSandbox(
  effect: CommandEffect,
  { dangerOutsideSandbox: danger, allowedBy }: Assessment,
  reach: Reach,
  situation: CommandSituation,
): Concern[] {
  const isOutside = reach.type === "unsandboxed";
  const canAsk = situation.hasApprover && situation.approvalPolicy !== "never";
  if (!danger || !isOutside || !canAsk) return [];

  // A rule that spells the danger out is the user's answer already.
  const isSpeltOut = allowedBy?.some(({ pattern }) => {
    const script = pattern.map(([first]) => first).join(" ");
    return assessCommand({ shell: effect.shell, script }, situation.rules).dangerOutsideSandbox === danger;
  });
  return isSpeltOut ? [] : [{ kind: "sandbox_approval", reason: `${danger}, with no sandbox around it` }];
}

function standingChoices(
  effect: CommandEffect,
  assessment: Assessment,
  situation: CommandSituation,
): ApprovalAnswer[] {
  if (assessment.restriction || !rulesLiftSandbox(situation)) return [];
  const prefix = proposePrefix(effect, situation.rules, effect.suggestedPrefix);
  return prefix ? [{ type: "alwaysAllowPrefix", prefix, reach: UNSANDBOXED }] : [];
}

/** Any prompt about a skill's script falls under the one switch for those. */
function ask(
  concerns: readonly Concern[],
  { programs }: Assessment,
  situation: CommandSituation,
  question: Pick<Asking, "choices" | "needsOwnReview">,
): Asking | Forbidding {
  const runsSkill = programs.some(situation.isSkillScript);
  const ruled = runsSkill
    ? concerns.map((concern): Concern => ({ ...concern, kind: "skill_approval" }))
    : concerns;
  return askOrForbid(ruled, situation.approvalPolicy, question);
}
