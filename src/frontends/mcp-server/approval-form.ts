// An approval as an elicitation: a standard form, with the fields that Codex's clients look for.
import * as v from "valibot";
import type { Action, ApprovalAnswer, ApprovalRequest } from "../../protocol/approvals.ts";
import { answerNamed, DECLINE, namedChoices, narrowestGrant } from "../common/choices.ts";
import { commandWords } from "../common/command-words.ts";
import { type Form, FormReplySchema } from "../common/forms.ts";
import { codexChanges } from "./codex-events.ts";

const CodexReplySchema = v.object({ action: v.optional(v.literal("accept")), decision: v.unknown() });

export function approvalForm(request: ApprovalRequest, threadId: string): Form {
  const choices = namedChoices(request);
  const decision = {
    type: "string",
    title: "Decision",
    enum: choices.map(({ id }) => id),
    enumNames: choices.map(({ label }) => label),
    default: choices[0]?.id,
  };
  const extras = { threadId, codex_call_id: request.itemId, ...codexFields(request.action) };
  return {
    message: `${request.summary}\n\nTiro asks because: ${request.reason}`,
    requestedSchema: { type: "object", properties: { decision } },
    ...extras,
  };
}

/** Whatever is not plainly a yes declines. */
export function readApproval(request: ApprovalRequest, reply: unknown): ApprovalAnswer {
  if (v.is(CodexReplySchema, reply)) return answerFor(request, reply.decision);
  if (!v.is(FormReplySchema, reply) || reply.action !== "accept") return DECLINE;
  return answerFor(request, reply.content?.decision ?? "approved");
}

function answerFor(request: ApprovalRequest, decision: unknown): ApprovalAnswer {
  if (decision === "approved") return narrowestGrant(request);
  if (decision === "approved_for_session") {
    const lasting = request.choices.find((choice) => choice.type === "accept" && choice.scope === "thread");
    return lasting ?? narrowestGrant(request);
  }
  return typeof decision === "string" ? answerNamed(request, decision) : DECLINE;
}

function codexFields(action: Action): object {
  if (action.type === "patch")
    return { codex_elicitation: "patch-approval", codex_changes: codexChanges(action.changes) };
  if (action.type !== "command") return {};
  return {
    codex_elicitation: "exec-approval",
    codex_command: commandWords(action.command),
    codex_cwd: action.cwd,
  };
}
