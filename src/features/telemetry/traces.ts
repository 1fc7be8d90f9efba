// A trace for each turn, with a span for each request and each call, named by OpenTelemetry's GenAI conventions.
import { type Attributes, ROOT_CONTEXT, type Span, SpanStatusCode, trace } from "@opentelemetry/api";
import { resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { waitAtMost } from "../../base/async.ts";
import { VERSION } from "../../base/version.ts";
import type { Contribution, FeatureContext } from "../../engine/feature.ts";
import { lastAnswer } from "../../protocol/history.ts";
import { textOfInput } from "../../protocol/items.ts";
import { EXPORT_TIMEOUT_MS, openExporter } from "./exporter.ts";
import type { TraceSettings } from "./settings.ts";

export async function traces(context: FeatureContext, settings: TraceSettings): Promise<Contribution> {
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({
      "service.name": "tiro",
      "service.version": VERSION,
      "deployment.environment.name": settings.environment,
    }),
    spanProcessors: [new BatchSpanProcessor(await openExporter(settings, context.report.warn))],
  });
  const tracer = provider.getTracer("tiro", VERSION);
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
    onTurnStart(turn) {
      turnSpan = start("invoke_agent", "tiro", { "tiro.turn.id": turn.id, "tiro.turn.task": turn.task });
    },
    onInput(input) {
      if (settings.withPrompts) turnSpan?.addEvent("tiro.user_prompt", { text: textOfInput(input) });
      return undefined;
    },
    onRequest() {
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
    async aroundCall({ call, run }) {
      const span = start("execute_tool", call.name, {
        "gen_ai.tool.name": call.name,
        "gen_ai.tool.call.id": call.call_id,
      });
      const result = await run(call);
      end(span, result.isError ? "failed" : "completed");
      return result;
    },
    onCompaction(phase, trigger) {
      if (phase === "after") turnSpan?.addEvent("tiro.compaction", { trigger });
    },
    onTurnEnd(_turn, { status }) {
      const answer = settings.withAnswers ? lastAnswer(context.history()) : null;
      if (answer) turnSpan?.addEvent("tiro.answer", { text: answer });
      if (turnSpan) end(turnSpan, status);
      turnSpan = undefined;
    },
    close: () => waitAtMost(EXPORT_TIMEOUT_MS + 500, provider.shutdown()),
  };
}

/** An error's text stays here, since it can quote files and prompts. */
function end(span: Span, status: string): void {
  span.setAttribute("tiro.status", status);
  if (status === "failed") span.setStatus({ code: SpanStatusCode.ERROR });
  span.end();
}
