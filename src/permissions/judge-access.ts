// The judgements on patches, requests for permissions, and hosts.
import type { HostPattern } from "../config/config.ts";
import type { ApprovalAnswer, Permissions } from "../protocol/approvals.ts";
import type { ApprovalPolicy } from "../protocol/policies.ts";
import { accessTo } from "../sandbox/confinement.ts";
import { isGrantable } from "../sandbox/widen.ts";
import type { PatchEffect, PermissionsEffect } from "./effect.ts";
import {
  type Asking,
  allowInSandbox,
  askOrForbid,
  type Concern,
  type Forbidding,
  type Judgement,
  onceOrForThread,
  type Situation,
  UNTRUSTED_CONCERN,
} from "./judgement.ts";

export function judgePatch({ paths }: PatchEffect, situation: Situation): Judgement {
  const { confinement, approvalPolicy } = situation;
  const denied = paths.find((path) => confinement && accessTo(confinement, path) === "deny");
  if (denied)
    return {
      outcome: "forbid",
      reason: `the sandbox denies all access to ${denied}`,
      source: "sandbox_mode",
    };

  const outside = paths.filter((path) => confinement && accessTo(confinement, path) !== "write");
  const concerns: Concern[] = approvalPolicy === "untrusted" ? [UNTRUSTED_CONCERN] : [];
  if (outside.length > 0) {
    concerns.unshift({
      kind: "sandbox_approval",
      reason: `it writes ${outside.join(", ")}, which the sandbox keeps read-only`,
    });
  }
  if (concerns.length === 0) return allowInSandbox(situation);
  return askOrForbid(concerns, approvalPolicy, { choices: onceOrForThread(), needsOwnReview: false });
}

export function judgePermissions(
  { permissions, justification }: PermissionsEffect,
  situation: Situation,
): Judgement {
  if (!situation.confinement) return allowInSandbox(situation);
  const reason = `the model asks for more permissions${justification ? ` ("${justification}")` : ""}`;
  const choices: ApprovalAnswer[] = [
    { type: "accept", scope: "turn" },
    { type: "accept", scope: "thread" },
  ];
  return (
    objectionToGrant(permissions, situation) ??
    askOrForbid([{ kind: "request_permissions", reason }], situation.approvalPolicy, {
      choices,
      needsOwnReview: true,
    })
  );
}

/** For a host that a `prompt` rule names, or else no list. */
export function judgeHost(rule: HostPattern | undefined, policy: ApprovalPolicy): Asking | Forbidding {
  const concern: Concern = rule
    ? { kind: "rules", reason: "a rule asks about the host", source: rule.source }
    : { kind: "sandbox_approval", reason: "no allow list names the host" };
  // An allowing rule would lose to the one that asks.
  const always: ApprovalAnswer[] = rule ? [] : [{ type: "alwaysAllowHost" }];
  const choices: ApprovalAnswer[] = [...onceOrForThread(), ...always, { type: "alwaysBlockHost" }];
  return askOrForbid([concern], policy, { choices, needsOwnReview: false });
}

/** Why no answer could grant these permissions, if that is so. */
export function objectionToGrant(permissions: Permissions, situation: Situation): Forbidding | undefined {
  const { confinement, mayLeaveSandbox } = situation;
  if (!confinement) return undefined;
  if (permissions.network && confinement.network === "off" && !mayLeaveSandbox) {
    return {
      outcome: "forbid",
      reason: "the requirements rule out an open network",
      source: "requirements.toml",
    };
  }
  const denied = [...permissions.write, ...permissions.read].find((path) => !isGrantable(confinement, path));
  if (!denied) return undefined;
  return { outcome: "forbid", reason: `access to ${denied} cannot be granted`, source: "sandbox_mode" };
}
