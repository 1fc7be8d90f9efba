// An approval's answers under names, for clients that pick from a list.
import { printableLine } from "../../base/printable.ts";
import { describeAnswer } from "../../permissions/describe.ts";
import type { ApprovalAnswer, ApprovalRequest } from "../../protocol/approvals.ts";

export interface NamedChoice {
  readonly id: string;
  readonly label: string;
  readonly answer: ApprovalAnswer;
}

export const DECLINE: ApprovalAnswer = { type: "decline" };

export function namedChoices({ choices }: ApprovalRequest): NamedChoice[] {
  return choices.map((answer) => ({ id: idOf(answer), label: printableLine(labelOf(answer)), answer }));
}

/** An id that was not offered approves nothing. */
export function answerNamed(request: ApprovalRequest, id: string): ApprovalAnswer {
  return request.choices.find((answer) => idOf(answer) === id) ?? DECLINE;
}

/** What a plain "yes" means. */
export function narrowestGrant({ choices }: ApprovalRequest): ApprovalAnswer {
  return choices.find(({ type }) => type === "accept") ?? DECLINE;
}

function idOf(answer: ApprovalAnswer): string {
  switch (answer.type) {
    case "accept":
      return answer.reach ? `allow-${answer.scope}-${answer.reach.type}` : `allow-${answer.scope}`;
    case "alwaysAllowPrefix":
      return "always-allow-prefix";
    case "alwaysAllowHost":
      return "always-allow-host";
    case "alwaysBlockHost":
      return "always-block-host";
    case "decline":
    case "abort":
      return answer.type;
  }
}

function labelOf(answer: ApprovalAnswer): string {
  if (answer.type === "decline") return "Decline";
  if (answer.type === "abort") return "Decline and stop";
  return `${answer.type === "alwaysBlockHost" ? "Block" : "Allow"} ${describeAnswer(answer)}`;
}
