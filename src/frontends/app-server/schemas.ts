// Tiro's own protocol, as it arrives over a socket.
import * as v from "valibot";
import type { ApprovalAnswer } from "../../protocol/approvals.ts";
import type { Op } from "../../protocol/events.ts";
import type { InquiryAnswer } from "../../protocol/inquiries.ts";
import type { ToolContent, UserInput } from "../../protocol/items.ts";
import { ThreadQuerySchema } from "../../protocol/request-schemas.ts";
import type { ThreadRequest } from "../../protocol/requests.ts";

const MAX_TOOL_NAME_CHARS = 256;

const text = v.string();
const texts = v.array(text);
export const anyTable = v.record(text, v.unknown());

export const UserInputSchema: v.GenericSchema<unknown, UserInput> = v.variant("type", [
  v.object({ type: v.literal("text"), text }),
  v.object({ type: v.picklist(["localImage", "localAudio"]), path: text }),
  v.object({ type: v.picklist(["image", "audio"]), url: text }),
  v.object({ type: v.picklist(["skill", "mention"]), name: text, path: text }),
]);

export const ToolContentSchema: v.GenericSchema<unknown, ToolContent> = v.variant("type", [
  v.object({ type: v.literal("inputText"), text }),
  v.object({ type: v.literal("inputImage"), imageUrl: text }),
  v.object({ type: v.literal("inputAudio"), audioUrl: text }),
]);

export const ToolNameSchema = v.pipe(text, v.nonEmpty(), v.maxLength(MAX_TOOL_NAME_CHARS));

export const ContextSchema = v.record(
  text,
  v.object({ value: text, kind: v.picklist(["application", "untrusted"]) }),
);

const Permissions = v.object({ write: texts, read: texts, network: v.boolean(), unixSockets: v.boolean() });

const Reach = v.variant("type", [
  v.object({ type: v.literal("sandboxed") }),
  v.object({ type: v.literal("unsandboxed") }),
  v.object({ type: v.literal("widened"), permissions: Permissions }),
]);

const ApprovalAnswerSchema: v.GenericSchema<unknown, ApprovalAnswer> = v.variant("type", [
  v.object({
    type: v.literal("accept"),
    scope: v.picklist(["once", "turn", "thread"]),
    reach: v.optional(Reach),
    only: v.optional(Permissions),
    isStrict: v.optional(v.literal(true)),
  }),
  v.object({ type: v.literal("alwaysAllowPrefix"), prefix: texts, reach: Reach }),
  v.object({ type: v.literal("alwaysAllowHost") }),
  v.object({ type: v.literal("alwaysBlockHost") }),
  v.object({ type: v.literal("decline"), note: v.optional(text) }),
  v.object({ type: v.literal("abort") }),
]);

const InquiryAnswerSchema: v.GenericSchema<unknown, InquiryAnswer> = v.variant("type", [
  v.object({ type: v.literal("questions"), answers: v.record(text, texts) }),
  v.object({
    type: v.literal("elicitation"),
    action: v.picklist(["accept", "decline", "cancel"]),
    content: v.optional(anyTable),
  }),
  v.object({ type: v.literal("toolCall"), success: v.boolean(), content: v.array(ToolContentSchema) }),
  v.object({ type: v.literal("refused"), message: text }),
]);

export const ReviewTargetSchema = v.variant("type", [
  v.object({ type: v.literal("uncommittedChanges") }),
  v.object({ type: v.literal("baseBranch"), branch: text }),
  v.object({ type: v.literal("commit"), sha: text, title: v.nullish(text, "") }),
  v.object({ type: v.literal("custom"), instructions: text }),
]);

export const OpSchema: v.GenericSchema<unknown, Op> = v.variant("type", [
  v.object({
    type: v.literal("input"),
    input: v.array(UserInputSchema),
    outputSchema: v.optional(anyTable),
    expectedTurnId: v.optional(text),
    context: v.optional(ContextSchema),
    toolOutput: v.optional(
      v.object({
        name: ToolNameSchema,
        namespace: v.nullable(text),
        output: v.union([text, v.array(ToolContentSchema)]),
        retain: v.optional(v.boolean()),
      }),
    ),
  }),
  v.object({ type: v.literal("interrupt") }),
  v.object({ type: v.literal("answerApproval"), requestId: text, answer: ApprovalAnswerSchema }),
  v.object({ type: v.literal("answerInquiry"), requestId: text, answer: InquiryAnswerSchema }),
  v.object({ type: v.literal("compact") }),
  v.object({ type: v.literal("review"), target: ReviewTargetSchema }),
  v.object({ type: v.literal("shell"), command: text }),
  v.object({
    type: v.literal("mail"),
    mail: v.object({
      role: v.picklist(["developer", "user", "assistant"]),
      text,
      wakes: v.optional(v.boolean()),
    }),
  }),
  v.object({ type: v.literal("shutdown") }),
]);

export const ThreadRequestSchema: v.GenericSchema<unknown, ThreadRequest> = v.object({
  start: v.variant("type", [
    v.object({ type: v.literal("new") }),
    v.object({ type: v.literal("resume"), query: ThreadQuerySchema }),
    v.object({ type: v.literal("fork"), query: ThreadQuerySchema, beforeTurnId: v.optional(text) }),
  ]),
  instructions: v.optional(text),
  tools: v.optional(
    v.array(v.object({ name: text, namespace: v.optional(text), description: text, inputSchema: anyTable })),
  ),
  mayReplaceModel: v.optional(v.boolean()),
  mayWiden: v.optional(v.boolean()),
  ephemeral: v.boolean(),
  isAttended: v.boolean(),
  source: text,
  threadSource: v.optional(text),
});
