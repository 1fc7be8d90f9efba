// Inquiries as Codex's requests.
import * as v from "valibot";
import type { ThreadInfo } from "../../../protocol/events.ts";
import type { Inquiry, InquiryAnswer } from "../../../protocol/inquiries.ts";
import { FormReplySchema } from "../../common/forms.ts";
import { ToolContentSchema } from "../schemas.ts";
import { type Prompt, reader } from "./prompt.ts";

const Answered = v.object({ answers: v.record(v.string(), v.object({ answers: v.array(v.string()) })) });
const Called = v.object({ success: v.boolean(), contentItems: v.array(ToolContentSchema) });

export function inquiryPrompt(
  inquiry: Inquiry,
  requestId: string,
  mode: ThreadInfo["mode"],
): Prompt<InquiryAnswer> {
  switch (inquiry.type) {
    case "questions": {
      const questions = inquiry.questions.map((question) => ({
        ...question,
        isOther: true,
        isSecret: false,
      }));
      return {
        method: "item/tool/requestUserInput",
        params: { itemId: inquiry.itemId, isBlocking: mode === "plan", questions },
        read: reader(Answered, ({ answers }) => ({
          type: "questions",
          answers: Object.fromEntries(Object.entries(answers).map(([id, given]) => [id, given.answers])),
        })),
      };
    }
    case "elicitation": {
      const { server: serverName, message, url, schema = { type: "object", properties: {} } } = inquiry;
      const form =
        url === undefined
          ? { mode: "form", requestedSchema: schema }
          : { mode: "url", url, elicitationId: requestId };
      return {
        method: "mcpServer/elicitation/request",
        params: { serverName, message, _meta: null, ...form },
        read: reader(FormReplySchema, ({ action, content }) => ({
          type: "elicitation",
          action,
          ...(content && { content }),
        })),
      };
    }
    case "toolCall": {
      const { type, ...params } = inquiry;
      return {
        method: "item/tool/call",
        params,
        read: reader(Called, ({ success, contentItems }) => ({ type, success, content: contentItems })),
      };
    }
  }
}
