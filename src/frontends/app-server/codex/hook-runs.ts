import type { HookEvent, HookRun } from "../../../protocol/hook-runs.ts";

export function codexHookEvent(event: HookEvent): string {
  return event.charAt(0).toLowerCase() + event.slice(1);
}

export function hookNotification(turnId: string, run: HookRun): [method: string, params: object] {
  const { id, event, status, statusMessage, startedAt, durationMs } = run;
  const summary = {
    id,
    eventName: codexHookEvent(event),
    handlerType: "command",
    executionMode: run.isAsync ? "async" : "sync",
    scope: event === "SessionStart" ? "thread" : "turn",
    sourcePath: run.file,
    source: run.origin,
    displayOrder: 0,
    status,
    statusMessage,
    startedAt: Math.floor(startedAt / 1000),
    completedAt: durationMs === null ? null : Math.floor((startedAt + durationMs) / 1000),
    durationMs,
    entries: [],
  };
  return [status === "running" ? "hook/started" : "hook/completed", { turnId, run: summary }];
}
