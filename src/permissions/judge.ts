// Whether an effect runs, needs approval or is refused. Pure: the gate acts on the answer.
import { type ApprovalPolicy, mayAskToLeaveSandbox } from "../protocol/policies.ts";
import { accessTo, type Confinement, grantWrite } from "../sandbox/confinement.ts";
import type { Effect, Permit } from "./effect.ts";

export interface Situation {
  readonly approvalPolicy: ApprovalPolicy;
  readonly confinement: Confinement | undefined;
  /** Why commands cannot be confined on this machine. */
  readonly sandboxProblem: string | undefined;
}

interface Grounds {
  readonly reason: string;
  /** The setting that ruled. */
  readonly source: string;
}

/** For `ask`, the permit is what a yes grants. */
export type Judgement = Grounds &
  ({ readonly outcome: "allow" | "ask"; readonly permit: Permit } | { readonly outcome: "forbid" });

export function judge(effect: Effect, situation: Situation): Judgement {
  const { confinement } = situation;
  if (confinement) {
    const beyond = beyondSandbox(effect, confinement, situation.sandboxProblem);
    if (beyond) return askOrForbid(beyond.reason, beyond.permit, situation.approvalPolicy);
  }

  const permit = { confinement };
  if (situation.approvalPolicy === "untrusted") {
    return { outcome: "ask", permit, reason: "every action needs approval", source: "approval_policy" };
  }
  const reason = confinement ? "the sandbox confines it" : "no sandbox is asked for";
  return { outcome: "allow", permit, reason, source: "sandbox_mode" };
}

function beyondSandbox(
  effect: Effect,
  confinement: Confinement,
  sandboxProblem: string | undefined,
): { reason: string; permit: Permit } | undefined {
  if (effect.type === "patch") {
    const outside = effect.paths.filter((path) => accessTo(confinement, path) !== "write");
    if (outside.length === 0) return undefined;
    const reason = `it writes ${outside.join(", ")}, which the sandbox does not allow`;
    return { reason, permit: { confinement: grantWrite(confinement, outside) } };
  }

  const permit = { confinement: undefined };
  if (sandboxProblem) return { reason: `it would run with no sandbox, because ${sandboxProblem}`, permit };
  if (!effect.escalation) return undefined;
  const { justification } = effect.escalation;
  return {
    reason: `it asks to run outside the sandbox${justification ? ` (${justification})` : ""}`,
    permit,
  };
}

function askOrForbid(reason: string, permit: Permit, policy: ApprovalPolicy): Judgement {
  const source = "approval_policy";
  if (mayAskToLeaveSandbox(policy)) return { outcome: "ask", permit, reason, source };
  return {
    outcome: "forbid",
    reason: `${reason}; the approval policy does not allow asking for that`,
    source,
  };
}
