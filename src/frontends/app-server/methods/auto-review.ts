import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import { subscribe } from "../codex/subscriber.ts";
import { type Methods, maybeText, method, shortText, threadMethod } from "./method.ts";

/** The id is the `reviewId`. The action is taken from the thread's own record, so that a client cannot misstate it. */
const Approval = v.object({ threadId: v.string(), event: v.object({ id: shortText, status: v.string() }) });

const named = { call_id: shortText, name: shortText, namespace: maybeText };
const Proposal = v.object({
  threadId: v.string(),
  toolCall: v.variant("type", [
    v.object({ type: v.literal("function_call"), ...named, arguments: v.string() }),
    v.object({ type: v.literal("custom_tool_call"), ...named, input: v.string() }),
  ]),
  rootEvidence: v.nullish(
    v.object({
      messages: v.array(v.object({ role: v.picklist(["user", "assistant"]), text: v.string() })),
      missingUserInstructions: v.boolean(),
      missingAssistantContext: v.boolean(),
    }),
  ),
});

export const AUTO_REVIEW_METHODS: Methods = {
  "thread/approveGuardianDeniedAction": threadMethod(Approval, async ({ event }, { handle }) => {
    if (event.status !== "denied")
      throw new TiroError(`Only a denied action can be approved, and this one is ${event.status}.`);
    await handle.request("approveRefusal", { id: event.id });
    return {};
  }),

  // Only the look-up takes its place in the thread's order, since a review can be long.
  "thread/guardianReview": method(Proposal, async ({ threadId, toolCall, rootEvidence }, call) => {
    const { handle } = await call.threads.withLoaded(threadId, (thread) => {
      if (!thread.subscriberOf(call.connection)) subscribe(thread, call.connection);
      return thread;
    });
    const earlier = rootEvidence && {
      messages: rootEvidence.messages,
      isIncomplete: rootEvidence.missingUserInstructions || rootEvidence.missingAssistantContext,
    };
    const { outcome, risk, authorization, reason } = await handle.request("assessCall", {
      tool: [toolCall.namespace, toolCall.name].filter(Boolean).join("."),
      input: toolCall.type === "function_call" ? toolCall.arguments : toolCall.input,
      earlier: earlier ?? undefined,
    });
    return {
      ...(earlier && { usedRootEvidence: true }),
      callId: toolCall.call_id,
      assessment: { outcome, riskLevel: risk, userAuthorization: authorization, rationale: reason },
    };
  }),
};
