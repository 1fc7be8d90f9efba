import type { Environment } from "../environment/environment.ts";
import type { Action, ApprovalAnswer, ApprovalRequest } from "../protocol/approvals.ts";
import type { Decider } from "../protocol/decisions.ts";
import type { ApprovalPolicy } from "../protocol/policies.ts";
import type { Reporter } from "../protocol/reporter.ts";
import type { Confinement } from "../sandbox/confinement.ts";
import type { Effect, Permit } from "./effect.ts";
import { type Judgement, judge } from "./judge.ts";

export interface GateContext {
  readonly approvalPolicy: ApprovalPolicy;
  readonly confinement: Confinement | undefined;
  readonly environment: Environment;
  readonly report: Reporter;
  /** Asks the front end. Throws the signal's reason once it aborts. */
  ask(request: Omit<ApprovalRequest, "id">, signal: AbortSignal): Promise<ApprovalAnswer>;
}

export type Verdict =
  | { readonly type: "permitted"; readonly permit: Permit }
  | { readonly type: "forbidden" | "declined" | "unattended"; readonly reason: string };

export interface GateRequest {
  readonly itemId: string;
  readonly effect: Effect;
  /** Called unless the effect is forbidden outright, before anyone is asked about it. */
  onAdmitted(): void;
}

/** The one place that decides whether a tool's effect may happen, and under which confinement. */
export async function passGate(
  request: GateRequest,
  context: GateContext,
  signal: AbortSignal,
): Promise<Verdict> {
  const { effect, itemId } = request;
  const record = (by: Decider, outcome: string, reason: string, source?: string): void =>
    context.report.decide({ kind: effect.type, by, outcome, subject: subjectOf(effect), reason, source });

  const judgement = await judgeHere(effect, context);
  if (judgement.outcome === "forbid") {
    record("code", "forbidden", judgement.reason, judgement.source);
    return { type: "forbidden", reason: judgement.reason };
  }
  request.onAdmitted();
  const { permit, reason, source } = judgement;
  record("code", judgement.outcome === "allow" ? "allowed" : "asked", reason, source);
  if (judgement.outcome === "allow") return { type: "permitted", permit };

  const answer = await context.ask({ itemId, action: actionOf(effect), reason }, signal);
  switch (answer.type) {
    case "accept":
      record("user", "approved", reason);
      return { type: "permitted", permit };
    case "decline":
      record("user", "declined", answer.note ?? reason);
      return { type: "declined", reason: `the user declined${answer.note ? `: ${answer.note}` : ""}` };
    case "unattended":
      record("code", "declined", "nobody is there to ask");
      return { type: "unattended", reason: `${reason}; that needs approval, and nobody is there to ask` };
  }
}

async function judgeHere(effect: Effect, context: GateContext): Promise<Judgement> {
  const { approvalPolicy, confinement, environment, report } = context;
  const needsSandbox = confinement && effect.type === "command";
  const enforcement = needsSandbox ? await environment.enforcement(confinement) : undefined;
  const sandboxProblem = enforcement?.level === "none" ? enforcement.detail : undefined;
  if (sandboxProblem) report.warn(`Commands cannot be sandboxed, so none runs unasked: ${sandboxProblem}.`);
  return judge(effect, { approvalPolicy, confinement, sandboxProblem });
}

function subjectOf(effect: Effect): string {
  return effect.type === "command" ? effect.command : effect.paths.join(", ");
}

function actionOf(effect: Effect): Action {
  if (effect.type === "patch") return { type: "patch", changes: effect.changes };
  return { type: "command", command: effect.command, cwd: effect.cwd };
}
