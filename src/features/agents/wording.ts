// What agents read of each other. Frames and status shapes are those that models know from Codex.
import { framed } from "../../context/frames.ts";
import type { AgentState } from "../../protocol/extensions/agents.ts";
import type { AgentRecord } from "./ledger.ts";
import { parentOf } from "./paths.ts";
import type { Face } from "./settings.ts";

const LIST = { names: 8, bytes: 1024 };

export const AFTER_ERROR = "Give it a new task to try again, or do the work yourself.";
export const AFTER_DENIALS = "Tell the user. Do not resume it or try its work again until the user confirms.";

export function wireStatus({ status, message }: AgentState): unknown {
  if (status === "completed" || status === "errored") return { [status]: message };
  if (status === "pendingInit") return "pending_init";
  return status === "notFound" ? "not_found" : status;
}

export function taskText(from: string, to: string, text: string): string {
  return framed("agent_task", envelope("NEW_TASK", from, to, text));
}

export function messageText(from: string, to: string, text: string): string {
  return framed("subagent_notification", envelope("MESSAGE", from, to, text));
}

export function reportText(face: Face | undefined, agent: AgentRecord, to: string): string {
  const { id, path, state, worktree } = agent;
  const where = worktree ? `Its changes are in the worktree ${worktree}, and not in your folder.` : undefined;
  const why = state.status === "interrupted" ? state.message : undefined;
  if (face !== "v2") {
    const report = { agent_path: id, status: wireStatus(state), reason: why, note: where };
    return framed("subagent_notification", JSON.stringify(report));
  }
  const payload = [outcomeOf(state), where].filter((part) => part !== undefined).join("\n\n");
  return framed("subagent_notification", envelope("FINAL_ANSWER", path, to, payload));
}

function outcomeOf({ status, message }: AgentState): string {
  if (status === "errored") return `Agent failed: ${message}`;
  if (status === "interrupted") return `Agent interrupted, because ${message}. Its work may be half done.`;
  return message ?? "";
}

function envelope(type: string, from: string, to: string, payload: string): string {
  return `Message Type: ${type}\nTask name: ${to}\nSender: ${from}\nPayload:\n${payload}`;
}

export function roleText(path: string): string {
  return `You are the sub-agent ${path}, started by ${parentOf(path)}. Do only the task that you are given; any conversation before it is background. Other agents may be changing the same files, so leave their changes alone. Your last message is your report, and all that your parent sees of your work.`;
}

/** The newest that fit. */
export function listText(face: Face | undefined, agents: readonly AgentRecord[]): string {
  const lines = agents
    .slice(-LIST.names)
    .map(({ id, path, nickname }) => (face === "v2" ? `- ${path}` : `- ${id}: ${nickname}`));
  const text = (): string => {
    const left = agents.length - lines.length;
    return [...lines, ...(left > 0 ? [`(and ${left} more)`] : [])].join("\n");
  };
  while (Buffer.byteLength(text()) > LIST.bytes) lines.shift();
  return text();
}
