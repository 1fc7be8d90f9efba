// The `codex/event` messages by which Codex's clients follow a turn.
import type { Event, ThreadInfo } from "../../protocol/events.ts";
import type { FileUpdate, Item } from "../../protocol/items.ts";
import type { TurnOutcome } from "../common/attended-thread.ts";
import { commandWords } from "../common/command-words.ts";

export function sessionConfigured({ id, model, cwd, path }: ThreadInfo): object {
  return { type: "session_configured", session_id: id, model, cwd, rollout_path: path };
}

export function codexEventOf(event: Event): object | undefined {
  if (event.type === "turnStarted") return { type: "task_started", turn_id: event.turnId };
  if (event.type === "warning") return { type: "warning", message: event.message };
  if (event.type === "itemStarted") return beginningOf(event.item);
  return event.type === "itemCompleted" ? endOf(event.item) : undefined;
}

export function turnEnded({ end, text }: TurnOutcome): object {
  if (end.status === "failed") return { type: "error", message: end.error.message };
  if (end.status === "interrupted") return { type: "turn_aborted", reason: "interrupted" };
  return { type: "task_complete", last_agent_message: text };
}

export function codexChanges(changes: readonly FileUpdate[]): object {
  const entries = changes.map(({ path, kind, diff }) => [
    path,
    kind.type === "update" ? { ...kind, unified_diff: diff } : { ...kind, content: diff },
  ]);
  return Object.fromEntries(entries);
}

function beginningOf(item: Item): object | undefined {
  if (item.type === "fileChange")
    return { type: "patch_apply_begin", call_id: item.id, changes: codexChanges(item.changes) };
  if (item.type !== "commandExecution") return undefined;
  return { type: "exec_command_begin", call_id: item.id, command: commandWords(item.command), cwd: item.cwd };
}

function endOf(item: Item): object | undefined {
  if (item.type === "agentMessage") return { type: "agent_message", message: item.text };
  if (item.type === "fileChange")
    return { type: "patch_apply_end", call_id: item.id, success: item.status === "completed" };
  if (item.type !== "commandExecution") return undefined;
  const { id, exitCode, aggregatedOutput } = item;
  return {
    type: "exec_command_end",
    call_id: id,
    exit_code: exitCode,
    aggregated_output: aggregatedOutput ?? "",
  };
}
