// A trace for each turn, with a span for each request and each call, named by OpenTelemetry's GenAI conventions.
import { type Attributes, ROOT_CONTEXT, type Span, SpanStatusCode, trace } from "@opentelemetry/api";
import {
  JsonTraceSerializer,
  ProtobufTraceSerializer,
  TraceExporterMetricsHelper,
} from "@opentelemetry/otlp-transformer";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { openExporter } from "./exporter.ts";
import { type Observer, type ObserverSetup, SCOPE } from "./observer.ts";

const TRACES = {
  name: "Traces",
  json: JsonTraceSerializer,
  binary: ProtobufTraceSerializer,
  counter: TraceExporterMetricsHelper,
} as const;

export function traces({ context, settings, destination, resource }: ObserverSetup): Observer {
  const exporter = openExporter(TRACES, destination, context.report.warn);
  const provider = new BasicTracerProvider({ resource, spanProcessors: [new BatchSpanProcessor(exporter)] });
  const tracer = provider.getTracer(SCOPE.name, SCOPE.version);
  let turnSpan: Span | undefined;

  function start(operation: string, subject: string, more: Attributes): Span {
    const attributes = {
      ...settings.attributes,
      "gen_ai.operation.name": operation,
      "gen_ai.conversation.id": context.threadId,
      ...more,
    };
    const parent = turnSpan ? trace.setSpan(ROOT_CONTEXT, turnSpan) : ROOT_CONTEXT;
    return tracer.startSpan(`${operation} ${subject}`, { attributes }, parent);
  }

  return {
    turn({ id, task }) {
      const span = start("invoke_agent", "tiro", { "tiro.turn.id": id, "tiro.turn.task": task });
      turnSpan = span;
      return ({ status, answer }) => {
        if (answer) span.addEvent("tiro.answer", { text: answer });
        end(span, status);
        turnSpan = undefined;
      };
    },
    prompt(_length, text) {
      if (text !== undefined) turnSpan?.addEvent("tiro.user_prompt", { text });
    },
    request() {
      const { slug } = context.model;
      const span = start("chat", slug, {
        "gen_ai.request.model": slug,
        "gen_ai.provider.name": context.config.model.provider.id,
      });
      return ({ status, usage }) => {
        span.setAttributes({
          "gen_ai.usage.input_tokens": usage?.inputTokens,
          "gen_ai.usage.output_tokens": usage?.outputTokens,
          "gen_ai.usage.cache_read.input_tokens": usage?.cachedInputTokens,
          "tiro.cost_usd": usage?.costUsd,
        });
        end(span, status);
      };
    },
    call({ name, call_id }) {
      const span = start("execute_tool", name, { "gen_ai.tool.name": name, "gen_ai.tool.call.id": call_id });
      return ({ isError }) => end(span, isError ? "failed" : "completed");
    },
    compaction: (trigger) => void turnSpan?.addEvent("tiro.compaction", { trigger }),
    close: () => provider.shutdown(),
  };
}

function end(span: Span, status: string): void {
  span.setAttribute("tiro.status", status);
  if (status === "failed") span.setStatus({ code: SpanStatusCode.ERROR });
  span.end();
}
