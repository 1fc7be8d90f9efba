// Puts a thread's questions to the host program's handlers and tools.
import * as v from "valibot";
import type { ApprovalAnswer, ApprovalRequest } from "../../protocol/approvals.ts";
import type { Inquiry, InquiryAnswer, UserQuestion } from "../../protocol/inquiries.ts";
import { checked } from "../common/check.ts";
import { answerNamed, DECLINE, narrowestGrant } from "../common/choices.ts";
import type * as api from "./api.ts";
import { publicApproval } from "./public-shapes.ts";

const VerdictSchema = v.union(
  [v.boolean(), v.object({ decline: v.string() }), v.object({ id: v.string() })],
  "true, false, one of the choices or { decline }",
);

export const UNANSWERED: InquiryAnswer = { type: "refused", message: "nobody is there to answer" };

export async function askApproval(
  { onApproval }: api.ThreadOptions,
  request: ApprovalRequest,
  signal: AbortSignal,
): Promise<ApprovalAnswer> {
  if (!onApproval) return DECLINE;
  const given = await onApproval(publicApproval(request), { signal });
  const verdict = checked("The result of onApproval", VerdictSchema, given);
  if (typeof verdict === "boolean") return verdict ? narrowestGrant(request) : DECLINE;
  return "decline" in verdict ? { type: "decline", note: verdict.decline } : answerNamed(request, verdict.id);
}

export async function askQuestions(
  { onQuestion }: api.ThreadOptions,
  questions: readonly UserQuestion[],
  signal: AbortSignal,
): Promise<InquiryAnswer> {
  if (!onQuestion) return UNANSWERED;
  const answers: [string, string[]][] = [];
  for (const { id, question, options } of questions) {
    signal.throwIfAborted();
    const answer = await onQuestion({ question, options }, { signal });
    answers.push([id, [checked("The result of onQuestion", v.string(), answer)]]);
  }
  return { type: "questions", answers: Object.fromEntries(answers) };
}

export async function callTool(
  { tools = [] }: api.ThreadOptions,
  call: Extract<Inquiry, { type: "toolCall" }>,
  signal: AbortSignal,
): Promise<InquiryAnswer> {
  const tool = tools.find(({ name }) => name === call.tool);
  if (!tool) return UNANSWERED;
  // A copy, since the thread keeps the original for its record.
  const result = await tool.run(structuredClone(call.arguments), { signal });
  const text = typeof result === "string" ? result : (JSON.stringify(result) ?? "done");
  return { type: "toolCall", success: true, content: [{ type: "inputText", text }] };
}
