// How a hook and its runs appear in events and decisions.
import { uuidV7 } from "../../base/ids.ts";
import type { HookRun } from "../../protocol/hook-runs.ts";
import type { answerOf } from "./answer.ts";
import type { Hook } from "./hook.ts";

export function subjectOf({ event, command }: Hook): string {
  return `${event} hook \`${command.length > 80 ? `${command.slice(0, 80)}…` : command}\``;
}

export function startedRun({ event, source, isAsync, statusMessage }: Hook): HookRun {
  return {
    id: uuidV7(),
    event,
    file: source.file,
    origin: source.origin,
    isAsync,
    statusMessage: statusMessage ?? null,
    status: "running",
    startedAt: Date.now(),
    durationMs: null,
  };
}

export function statusOf(answer: ReturnType<typeof answerOf>): HookRun["status"] {
  if ("failure" in answer) return "failed";
  if (answer.stopReason !== undefined) return "stopped";
  return answer.verdict === "block" ? "blocked" : "completed";
}
