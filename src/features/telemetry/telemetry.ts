// Tells the observers that the config asks for what a thread does. What may leave the machine is decided here.
import { resourceFromAttributes } from "@opentelemetry/resources";
import { waitAtMost } from "../../base/async.ts";
import { VERSION } from "../../base/version.ts";
import type { Contribution, FeatureContext } from "../../engine/feature.ts";
import { lastAnswer } from "../../protocol/history.ts";
import { textOfInput } from "../../protocol/items.ts";
import { EXPORT_TIMEOUT_MS } from "./exporter.ts";
import { logs } from "./logs.ts";
import { metrics } from "./metrics.ts";
import type { Ending, Observer, TurnOutcome } from "./observer.ts";
import { type OtelSettings, unlessBroken } from "./settings.ts";
import { traces } from "./traces.ts";

export function telemetry(context: FeatureContext, settings: OtelSettings): Contribution {
  const observers = openObservers(context, settings);
  function begin<End>(tell: (observer: Observer) => Ending<End>): (end: End) => void {
    const startedAt = performance.now();
    const endings = observers.map(tell);
    return (end) => {
      for (const ending of endings) ending(end, Math.round(performance.now() - startedAt));
    };
  }
  let endTurn: ((end: TurnOutcome) => void) | undefined;

  return {
    onTurnStart({ id, task }) {
      endTurn = begin((observer) => observer.turn({ id, task }));
    },
    onInput(input) {
      const text = textOfInput(input);
      for (const observer of observers)
        observer.prompt?.(text.length, settings.withPrompts ? text : undefined);
      return undefined;
    },
    onRequest() {
      const end = begin((observer) => observer.request());
      return ({ status, usage }) => end({ status, usage });
    },
    async aroundCall({ call, run }) {
      const end = begin((observer) => observer.call({ name: call.name, call_id: call.call_id }));
      const result = await run(call);
      end({ isError: result.isError === true });
      return result;
    },
    onEvent(event) {
      if (event.type !== "decision") return;
      const { kind, outcome, by } = event.decision;
      for (const observer of observers) observer.decision?.({ kind, outcome, by });
    },
    onCompaction(phase, trigger) {
      if (phase === "after") for (const observer of observers) observer.compaction?.(trigger);
    },
    onTurnEnd(_turn, { status }) {
      endTurn?.({ status, answer: settings.withAnswers ? lastAnswer(context.history()) : null });
      endTurn = undefined;
    },
    close: () =>
      waitAtMost(EXPORT_TIMEOUT_MS + 500, Promise.allSettled(observers.map((observer) => observer.close()))),
  };
}

function openObservers(context: FeatureContext, settings: OtelSettings): Observer[] {
  const resource = resourceFromAttributes({
    "service.name": "tiro",
    "service.version": VERSION,
    "deployment.environment.name": settings.environment,
  });
  const wanted = [
    [traces, settings.traces],
    [logs, settings.logs],
    [metrics, settings.metrics],
  ] as const;
  return wanted.flatMap(([open, destination]) => {
    if (!destination) return [];
    return unlessBroken(() => open({ context, settings, destination, resource }), context.report.warn) ?? [];
  });
}
