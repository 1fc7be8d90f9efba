import { httpUrl } from "../../base/urls.ts";
import { type ApprovalPolicy, mayPrompt } from "../../protocol/policies.ts";
import type { ToolContext } from "../../tools/tool.ts";
import type { Answer, Question } from "./caller.ts";

interface Asking {
  readonly server: string;
  readonly policy: ApprovalPolicy;
  readonly context: ToolContext;
  readonly signal: AbortSignal;
}

/** Passes a server's question to the user. What they answer is not recorded, since it may be private. */
export async function elicit(
  question: Question,
  { server, policy, context, signal }: Asking,
): Promise<Answer> {
  const { message, requestedSchema: schema, url } = question;
  const about = { kind: "elicitation", subject: `${server}: ${message}` } as const;
  const decline = (reason: string): Answer => {
    context.report.decide({ ...about, by: "code", outcome: "declined", reason });
    return { action: "decline" };
  };
  if (!mayPrompt(policy, "mcp_elicitations")) return decline("approval_policy does not allow asking");
  if (url !== undefined && !httpUrl(url)) return decline("its address is not an http or https URL");

  const inquiry = { type: "elicitation", server, message, ...(url ? { url } : { schema }) } as const;
  const answer = await context.inquire(inquiry, signal).catch(() => undefined);
  if (!answer) return { action: "cancel" };
  if (answer.type === "refused") return decline(answer.message);

  const { action, content = {} } = answer;
  const outcome = action === "accept" ? "answered" : "declined";
  context.report.decide({ ...about, by: "user", outcome, reason: `the user chose to ${action}` });
  return action === "accept" && !url ? { action, content } : { action };
}
