// The protocol's data in the library's own shapes, so that the protocol can grow without changing those.
import type { Action, ApprovalRequest } from "../../protocol/approvals.ts";
import type { FileUpdate, Item } from "../../protocol/items.ts";
import type { TokenUsage } from "../../protocol/usage.ts";
import { namedChoices } from "../common/choices.ts";
import type * as api from "./api.ts";

/** Undefined for an item that the library does not show. */
export function publicItem(item: Item): api.Item | undefined {
  const { id } = item;
  switch (item.type) {
    case "agentMessage":
      return { type: "message", id, text: item.text };
    case "reasoning":
      return { type: "reasoning", id, text: [...item.summary, ...item.content].join("\n") };
    case "commandExecution": {
      const { status, command, aggregatedOutput: output, exitCode } = item;
      return { type: "command", id, status, command, output, exitCode };
    }
    case "fileChange":
      return { type: "fileChange", id, status: item.status, changes: item.changes.map(publicChange) };
    case "dynamicToolCall":
      return { type: "toolCall", id, status: item.status, tool: item.tool, input: item.arguments };
    case "mcpToolCall": {
      const tool = `${item.server}.${item.tool}`;
      return { type: "toolCall", id, status: item.status, tool, input: item.arguments };
    }
    default:
      return undefined;
  }
}

export function publicApproval(request: ApprovalRequest): api.Approval {
  const choices = namedChoices(request).map(({ id, label }) => ({ id, label }));
  return { action: publicAction(request.action), summary: request.summary, reason: request.reason, choices };
}

export function publicUsage({
  inputTokens,
  cachedInputTokens,
  outputTokens,
  costUsd,
}: TokenUsage): api.Usage {
  return { inputTokens, cachedInputTokens, outputTokens, costUsd: costUsd ?? null };
}

function publicAction(action: Action): api.Approval["action"] {
  switch (action.type) {
    case "command":
      return { type: "command", command: action.command, cwd: action.cwd };
    case "patch":
      return { type: "fileChange", changes: action.changes.map(publicChange), paths: [...action.paths] };
    case "host":
      return { type: "host", host: action.host, port: action.port };
    default:
      return { type: "other" };
  }
}

function publicChange({ path, kind, diff }: FileUpdate): api.FileChange {
  return { path, kind: kind.type, movedTo: kind.type === "update" ? kind.move_path : null, diff };
}
