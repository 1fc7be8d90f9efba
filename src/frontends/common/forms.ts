// Inquiries as the forms of an elicitation, which ACP and MCP spell alike.
import * as v from "valibot";
import type { Inquiry, InquiryAnswer, UserQuestion } from "../../protocol/inquiries.ts";

export interface Form {
  readonly message: string;
  readonly requestedSchema: Readonly<Record<string, unknown>>;
}

export const FormReplySchema = v.object({
  action: v.picklist(["accept", "decline", "cancel"]),
  content: v.nullish(v.record(v.string(), v.unknown())),
});

/** `show` is undefined for a client that has no forms. */
export async function inquireByForm(
  inquiry: Inquiry,
  show: ((form: Form) => Promise<unknown>) | undefined,
): Promise<InquiryAnswer> {
  const form = formOf(inquiry);
  if (!form || !show) return { type: "refused", message: "the client cannot show this question" };

  const { action, content } = v.parse(FormReplySchema, await show(form));
  if (inquiry.type !== "questions") return { type: "elicitation", action, content: content ?? undefined };
  if (action !== "accept") return { type: "refused", message: "the user chose not to answer" };
  const answers = inquiry.questions.map(({ id }) => {
    const answer = content?.[id];
    return [id, typeof answer === "string" ? [answer] : []] as const;
  });
  return { type: "questions", answers: Object.fromEntries(answers) };
}

function formOf(inquiry: Inquiry): Form | undefined {
  if (inquiry.type === "questions") {
    const properties = Object.fromEntries(inquiry.questions.map((each) => [each.id, fieldOf(each)]));
    const message = inquiry.questions.map(({ question }) => question).join("\n");
    return { message, requestedSchema: { type: "object", properties } };
  }
  if (inquiry.type !== "elicitation" || !inquiry.schema) return undefined;
  return { message: `${inquiry.server}: ${inquiry.message}`, requestedSchema: inquiry.schema };
}

/** Free text, since the options are only suggestions. */
function fieldOf({ header, question, options }: UserQuestion): object {
  const suggestions = options.map(({ label, description }) => `${label}: ${description}`);
  return { type: "string", title: header, description: [question, ...suggestions].join("\n") };
}
