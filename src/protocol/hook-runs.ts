export const HOOK_EVENTS = [
  "SessionStart",
  "UserPromptSubmit",
  "PreModelRequest",
  "PostModelRequest",
  "PreToolUse",
  "PermissionRequest",
  "PostToolUse",
  "PreCompact",
  "PostCompact",
  "SubagentStart",
  "SubagentStop",
  "Stop",
  "Interrupt",
  "SessionEnd",
] as const;

export type HookEvent = (typeof HOOK_EVENTS)[number];
export type HookOrigin = "system" | "user" | "project" | "sessionFlags" | "plugin";

/** One run of one hook: told when it starts, and again when it has ended. */
export interface HookRun {
  readonly id: string;
  readonly event: HookEvent;
  readonly file: string;
  readonly origin: HookOrigin;
  readonly isAsync: boolean;
  readonly statusMessage: string | null;
  readonly status: "running" | "completed" | "failed" | "blocked" | "stopped";
  /** In milliseconds since 1970. */
  readonly startedAt: number;
  readonly durationMs: number | null;
}
