// Turns, errors and settings in Codex's shapes.
import type { ThreadInfo, TurnError } from "../../../protocol/events.ts";
import type { SandboxPolicy } from "../../../protocol/policies.ts";
import type { StoredTurn, ThreadSummary } from "../../../protocol/stored-threads.ts";
import type { TokenUsage } from "../../../protocol/usage.ts";
import { codexItem } from "./items.ts";

/** Codex records this for every client of its app server. */
export const SOURCE = "vscode";

export type ItemsView = "notLoaded" | "summary" | "full";
export type Summary = Omit<ThreadSummary, "path" | "isArchived" | "isOwn"> & { readonly path: string | null };

export function codexTurn(turn: StoredTurn, itemsView: ItemsView, cwd: string): object {
  const { id, status, error, startedAt, completedAt } = turn;
  const first = turn.items.find(({ type }) => type === "userMessage");
  const last = turn.items.findLast(({ type }) => type === "agentMessage");
  const shown = { notLoaded: [], summary: [first ?? [], last ?? []].flat(), full: turn.items }[itemsView];
  return {
    id,
    items: shown.map((item) => codexItem(item, { cwd })),
    itemsView,
    status,
    error: error && codexError(error),
    startedAt: seconds(startedAt),
    completedAt: seconds(completedAt),
    durationMs: startedAt === null || completedAt === null ? null : completedAt - startedAt,
  };
}

export function codexError(error: TurnError): object {
  return { message: error.message, codexErrorInfo: errorInfo(error), additionalDetails: null };
}

function errorInfo({ kind, status }: TurnError): string | object {
  const http = { httpStatusCode: status ?? null };
  switch (kind) {
    case "budget":
      return "sessionBudgetExceeded";
    case "denials":
      return "tooManyDenials";
    case "overflow":
      return "contextWindowExceeded";
    case "throttled":
      return { responseTooManyFailedAttempts: http };
    case "unavailable":
      return status === undefined ? { httpConnectionFailed: http } : "internalServerError";
    default:
      return status === 401 || status === 403 ? { httpConnectionFailed: http } : "other";
  }
}

export function codexUsage({ costUsd, ...counts }: TokenUsage): object {
  return { totalTokens: counts.inputTokens + counts.outputTokens, ...counts };
}

/** What starting, resuming and forking answer, besides the thread. */
export function startSettings(info: ThreadInfo): object {
  const { reasoningEffort, sandbox } = info;
  return { ...commonSettings(info), reasoningEffort, sandbox: codexSandbox(sandbox) };
}

export function threadSettings(info: ThreadInfo): object {
  return { ...commonSettings(info), effort: info.reasoningEffort, sandboxPolicy: codexSandbox(info.sandbox) };
}

function commonSettings(info: ThreadInfo): object {
  const { model, modelProvider, cwd, approvalPolicy, approvalsReviewer } = info;
  const settings = { model, reasoning_effort: info.reasoningEffort, developer_instructions: null };
  return {
    model,
    modelProvider,
    cwd,
    approvalPolicy,
    approvalsReviewer,
    collaborationMode: { mode: info.mode, settings },
    serviceTier: null,
    disabledPluginIds: [],
  };
}

function codexSandbox(policy: SandboxPolicy): object {
  if (policy.type !== "externalSandbox") return policy;
  return { ...policy, networkAccess: policy.networkAccess ? "enabled" : "restricted" };
}

export function seconds(ms: number | null): number | null {
  return ms === null ? null : Math.floor(ms / 1000);
}
