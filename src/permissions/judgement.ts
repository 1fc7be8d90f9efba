import type { Enforcement } from "../environment/environment.ts";
import type { ApprovalAnswer, Reach } from "../protocol/approvals.ts";
import type { Grounds } from "../protocol/decisions.ts";
import { type ApprovalPolicy, mayPrompt, type PromptKind } from "../protocol/policies.ts";
import type { Confinement } from "../sandbox/confinement.ts";

/** Everything that a judgement depends on, besides the effect. */
export interface Situation {
  readonly approvalPolicy: ApprovalPolicy;
  readonly confinement: Confinement | undefined;
  readonly enforcement: Enforcement;
  /** False when requirements rule out running without a sandbox. */
  readonly mayLeaveSandbox: boolean;
  /** Whether a user or a reviewer is there to answer. */
  readonly hasApprover: boolean;
}

/** One reason to ask. */
export interface Concern extends Grounds {
  readonly kind: PromptKind;
}

export interface Asking extends Grounds {
  readonly outcome: "ask";
  /** The ways to say yes, the narrowest first, and any standing no. */
  readonly choices: readonly ApprovalAnswer[];
  /** Whether it must be reviewed itself, however low the risk of the work before it was scored. */
  readonly needsOwnReview: boolean;
}

export type Forbidding = Grounds & { readonly outcome: "forbid" };

export type Judgement =
  Asking | Forbidding | (Grounds & { readonly outcome: "allow"; readonly reach: Reach });

export const SANDBOXED: Reach = { type: "sandboxed" };
export const UNSANDBOXED: Reach = { type: "unsandboxed" };

export const UNTRUSTED_CONCERN: Concern = {
  kind: "sandbox_approval",
  reason: "the approval policy is untrusted",
  source: "approval_policy",
};

/** Asks about all the concerns at once, unless the policy turns one of them into a refusal. */
export function askOrForbid(
  concerns: readonly Concern[],
  policy: ApprovalPolicy,
  question: Pick<Asking, "choices" | "needsOwnReview">,
): Asking | Forbidding {
  const barred = concerns.find(({ kind }) => !mayPrompt(policy, kind));
  if (!barred) {
    const reason = concerns.map((concern) => concern.reason).join("; ");
    return { outcome: "ask", reason, source: concerns.find(({ source }) => source)?.source, ...question };
  }
  const setting = policy === "never" ? "approval_policy" : `approval_policy.granular.${barred.kind}`;
  const reason = `${barred.reason}, and ${setting} does not allow asking for approval`;
  return { outcome: "forbid", reason, source: barred.source ?? setting };
}

export function allowInSandbox({ confinement, enforcement }: Situation): Judgement {
  const sandbox = enforcement.level === "weaker" ? "a weaker sandbox" : "the sandbox";
  const reason = confinement ? `${sandbox} confines it` : "no sandbox is asked for";
  return { outcome: "allow", reach: SANDBOXED, reason, source: "sandbox_mode" };
}

export function onceOrForThread(reach?: Reach): ApprovalAnswer[] {
  return (["once", "thread"] as const).map((scope) => ({ type: "accept", scope, ...(reach && { reach }) }));
}
