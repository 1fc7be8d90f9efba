// An approval as ACP's request for permission.
import type {
  PermissionOptionKind,
  RequestPermissionRequest,
  RequestPermissionResponse,
  ToolCall,
} from "@agentclientprotocol/sdk/unstable";
import type { ApprovalAnswer, ApprovalRequest } from "../../protocol/approvals.ts";
import { answerNamed, namedChoices } from "../common/choices.ts";
import type { Send } from "./command-output.ts";
import { diffsOf } from "./diffs.ts";
import { verbatim } from "./tool-calls.ts";
import type { Transcript } from "./transcript.ts";

interface Editor {
  readonly transcript: Transcript;
  readonly send: Send;
  ask(question: Omit<RequestPermissionRequest, "sessionId">): Promise<RequestPermissionResponse>;
}

export async function askPermission(request: ApprovalRequest, editor: Editor): Promise<ApprovalAnswer> {
  const { action, itemId } = request;
  const { transcript, send } = editor;
  const isAboutItem = action.type === "command" || action.type === "patch" || action.type === "tool";
  const running = isAboutItem ? transcript.runningCall(itemId) : undefined;
  const call = running ?? callOfItsOwn(request);
  if (!running) send({ sessionUpdate: "tool_call", ...call });

  const { toolCallId, title, kind, locations, rawInput, content = [] } = call;
  const explained = [...verbatim(`${request.summary}\n\n${request.reason}`), ...content];
  const options = namedChoices(request).map(({ id, label, answer }) => ({
    optionId: id,
    name: label,
    kind: kindOf(answer),
  }));
  let answer: ApprovalAnswer = { type: "abort" };
  try {
    const { outcome } = await editor.ask({
      toolCall: { toolCallId, title, kind, locations, rawInput, status: "pending", content: explained },
      options,
    });
    if (outcome.outcome === "selected") answer = answerNamed(request, outcome.optionId);
    return answer;
  } finally {
    const isAllowed = kindOf(answer).startsWith("allow");
    if (!running)
      send({ sessionUpdate: "tool_call_update", toolCallId, status: isAllowed ? "completed" : "failed" });
    else if (isAllowed && transcript.runningCall(itemId))
      send({ sessionUpdate: "tool_call_update", toolCallId, status: "in_progress", content });
  }
}

/** For a question that is about no item as a whole, such as a host that a running command wants. */
function callOfItsOwn({ id, action, summary }: ApprovalRequest): ToolCall {
  return {
    toolCallId: id,
    title: summary.replaceAll("\n", " "),
    kind: action.type === "host" ? "fetch" : "other",
    status: "pending",
    content: action.type === "patch" ? action.changes.flatMap(diffsOf) : [],
  };
}

function kindOf(answer: ApprovalAnswer): PermissionOptionKind {
  switch (answer.type) {
    case "accept":
      return answer.scope === "thread" ? "allow_always" : "allow_once";
    case "alwaysAllowPrefix":
    case "alwaysAllowHost":
      return "allow_always";
    case "alwaysBlockHost":
      return "reject_always";
    case "decline":
    case "abort":
      return "reject_once";
  }
}
