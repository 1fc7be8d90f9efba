// A log record for each thing that a thread does, under Codex's names, which dashboards already know.
import type { Attributes } from "@opentelemetry/api";
import {
  JsonLogsSerializer,
  LogsExporterMetricsHelper,
  ProtobufLogsSerializer,
} from "@opentelemetry/otlp-transformer";
import type { ReadableLogRecord } from "@opentelemetry/sdk-logs";
import { SANDBOX_MODES } from "../../protocol/policies.ts";
import type { TokenUsage } from "../../protocol/usage.ts";
import { openExporter } from "./exporter.ts";
import { type Observer, type ObserverSetup, SCOPE, timeNow } from "./observer.ts";
import { Outbox } from "./outbox.ts";

const LOGS = {
  name: "Logs",
  json: JsonLogsSerializer,
  binary: ProtobufLogsSerializer,
  counter: LogsExporterMetricsHelper,
} as const;
const INFO = { severityNumber: 9, severityText: "INFO" };
/** The kinds of decision that let a tool act, or stop it. */
const ABOUT_TOOLS = ["command", "patch", "stdin", "host", "permissions", "tool"];

export function logs(setup: ObserverSetup): Observer {
  const { context, destination } = setup;
  const outbox = new Outbox(
    openExporter(LOGS, destination, context.report.warn),
    (records: ReadableLogRecord[]) => records,
  );
  const log = (name: string, attributes: Attributes): void => outbox.add(recordOf(name, attributes, setup));
  const { model, approvalPolicy, sandboxPolicy } = context.config;
  log("codex.conversation_starts", {
    provider_name: model.provider.id,
    approval_policy: typeof approvalPolicy === "string" ? approvalPolicy : "granular",
    sandbox_policy: SANDBOX_MODES[sandboxPolicy.type],
  });

  return {
    turn:
      ({ id }) =>
      ({ status, answer }, duration_ms) =>
        log("tiro.turn", { "turn.id": id, status, duration_ms, answer: answer ?? undefined }),
    prompt: (prompt_length, prompt = "[REDACTED]") => log("codex.user_prompt", { prompt_length, prompt }),
    request:
      () =>
      ({ status, usage }, duration_ms) => {
        log("codex.api_request", { duration_ms, status, success: status === "completed" });
        if (usage) log("codex.sse_event", { "event.kind": "response.completed", ...tokenCounts(usage) });
      },
    call:
      ({ name, call_id }) =>
      ({ isError }, duration_ms) =>
        log("codex.tool_result", { tool_name: name, call_id, duration_ms, success: !isError }),
    decision({ kind, outcome, by }) {
      if (ABOUT_TOOLS.includes(kind)) log("codex.tool_decision", { kind, decision: outcome, source: by });
    },
    close: () => outbox.close(),
  };
}

function tokenCounts(usage: TokenUsage): Attributes {
  return {
    input_token_count: usage.inputTokens,
    cached_token_count: usage.cachedInputTokens,
    output_token_count: usage.outputTokens,
    reasoning_token_count: usage.reasoningOutputTokens,
    cost_usd: usage.costUsd,
  };
}

function recordOf(name: string, own: Attributes, { context, resource }: ObserverSetup): ReadableLogRecord {
  const hrTime = timeNow();
  const all = { "event.name": name, "conversation.id": context.threadId, model: context.model.slug, ...own };
  return {
    ...INFO,
    hrTime,
    hrTimeObserved: hrTime,
    eventName: name,
    resource,
    instrumentationScope: SCOPE,
    attributes: Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined)),
    droppedAttributesCount: 0,
  };
}
