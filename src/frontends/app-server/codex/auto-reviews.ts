// The automatic reviewer's work as Codex's notifications.
import { printableLine } from "../../../base/printable.ts";
import type { Event } from "../../../protocol/events.ts";
import type { AutoReview, ReviewEnd } from "../../../protocol/extensions/auto-review.ts";
import type { LoadedThread } from "../threads/loaded-thread.ts";
import { codexPermissions, codexProtocol } from "./approvals.ts";

type Notification = [method: string, params: object];

/** None for an event that is not about the reviewer. */
export function autoReviewNotifications(event: Event, thread: LoadedThread): Notification[] {
  if (event.type === "autoReview") return reviewNotifications(event.review, event.turnId, thread);
  if (event.type !== "decision") return [];
  const { kind, outcome, reason } = event.decision;
  const isStopped = kind === "review" && outcome === "stopped";
  return isStopped ? [["guardianWarning", { message: `The turn ends, because ${reason}.` }]] : [];
}

function reviewNotifications(review: AutoReview, turnId: string, thread: LoadedThread): Notification[] {
  const { id, itemId, action, end } = review;
  const moment = { turnId, startedAtMs: review.startedAt };
  const params = {
    ...moment,
    reviewId: id,
    targetItemId: action.type === "host" ? null : itemId,
    review: codexReview(end),
    action: codexAction(review, thread),
  };
  if (!end) {
    const started: Notification = ["item/autoApprovalReview/started", params];
    return review.isUnvouched ? [started, ["autoApprovalReview/strictReviewRequired", moment]] : [started];
  }
  const completed: Notification = [
    "item/autoApprovalReview/completed",
    { ...params, completedAtMs: Date.now(), decisionSource: "agent" },
  ];
  return end.outcome === "aborted"
    ? [completed]
    : [["guardianWarning", { message: warning(end) }], completed];
}

function codexReview(end: ReviewEnd | undefined): object {
  const assessment = end && "risk" in end ? end : undefined;
  return {
    status: statusOf(end),
    riskLevel: assessment?.risk ?? null,
    userAuthorization: assessment?.authorization ?? null,
    rationale: end?.reason ?? null,
  };
}

/** A failed review is no denial: the user is asked next. */
function statusOf(end: ReviewEnd | undefined): string {
  if (!end) return "inProgress";
  if (end.outcome === "failed" && end.isLate) return "timedOut";
  return { allow: "approved", deny: "denied", failed: "aborted", aborted: "aborted" }[end.outcome];
}

/** Clients know a mere approval by how its message starts, and hide it. */
function warning(end: ReviewEnd): string {
  const verdict =
    "risk" in end ? `${statusOf(end)} (risk: ${end.risk}, authorization: ${end.authorization})` : "failed";
  return `Automatic approval review ${verdict}: ${printableLine(end.reason)}`;
}

function codexAction({ id, itemId, action }: AutoReview, { handle, view }: LoadedThread): object {
  const { cwd } = handle.info;
  switch (action.type) {
    case "command":
      return { type: "command", source: "unifiedExec", command: action.command, cwd: action.cwd };
    case "stdin": {
      const item = view.openItem(itemId);
      const processId = String((item?.type === "commandExecution" && item.sessionId) || itemId);
      return { type: "writeStdin", approvalId: id, processId, stdin: action.chars, cwd };
    }
    case "patch":
      return { type: "applyPatch", cwd, files: action.paths };
    case "host": {
      const { host, port, protocol } = action;
      const target = `${protocol}://${host}:${port}`;
      return { type: "networkAccess", target, host, protocol: codexProtocol(protocol), port };
    }
    case "tool": {
      const unknown = { connectorId: null, connectorName: null, toolTitle: null };
      return { type: "mcpToolCall", server: action.server ?? "tiro", toolName: action.tool, ...unknown };
    }
    case "permissions":
      return { type: "requestPermissions", reason: null, permissions: codexPermissions(action.permissions) };
  }
}
