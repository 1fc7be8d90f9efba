// Counts and durations under Codex's names, as deltas. The SDK's meters would add more code than all of this feature.
import { type Attributes, type HrTime, ValueType } from "@opentelemetry/api";
import {
  JsonMetricsSerializer,
  MetricsExporterMetricsHelper,
  ProtobufMetricsSerializer,
} from "@opentelemetry/otlp-transformer";
import {
  AggregationTemporality,
  DataPointType,
  type Histogram,
  type MetricData,
} from "@opentelemetry/sdk-metrics";
import { openExporter } from "./exporter.ts";
import { type Observer, type ObserverSetup, SCOPE, timeNow } from "./observer.ts";
import { Outbox } from "./outbox.ts";

const METRICS = {
  name: "Metrics",
  json: JsonMetricsSerializer,
  binary: ProtobufMetricsSerializer,
  counter: MetricsExporterMetricsHelper,
} as const;
/** Wide enough for milliseconds and for tokens. */
const BOUNDARIES = [10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000];

interface Measurement {
  readonly name: string;
  readonly attributes: Attributes;
  /** A counter's has none. */
  readonly value?: number;
}

interface Period {
  readonly startTime: HrTime;
  readonly endTime: HrTime;
}

export function metrics({ context, destination, resource }: ObserverSetup): Observer {
  let startTime = timeNow();
  const outbox = new Outbox(
    openExporter(METRICS, destination, context.report.warn),
    (taken: Measurement[]) => {
      const period = { startTime, endTime: timeNow() };
      startTime = period.endTime;
      const all = groups(taken, ({ name }) => name).map((group) => metricOf(group, period));
      return { resource, scopeMetrics: [{ scope: SCOPE, metrics: all }] };
    },
  );
  const record = (name: string, attributes: Attributes, value?: number): void =>
    outbox.add({ name, attributes: { model: context.model.slug, ...attributes }, value });
  function timed(name: string, attributes: Attributes, ms: number): void {
    record(name, attributes);
    record(`${name}.duration_ms`, attributes, ms);
  }
  const tokens = { input: 0, cached_input: 0, output: 0 };
  record("codex.thread.started", {});

  return {
    turn:
      () =>
      ({ status }, ms) => {
        record("codex.conversation.turn.count", { status });
        record("codex.turn.e2e_duration_ms", {}, ms);
        for (const [token_type, count] of Object.entries(tokens))
          record("codex.turn.token_usage", { token_type }, count);
        Object.assign(tokens, { input: 0, cached_input: 0, output: 0 });
      },
    request:
      () =>
      ({ status, usage }, ms) => {
        timed("codex.api_request", { success: String(status === "completed") }, ms);
        tokens.input += usage?.inputTokens ?? 0;
        tokens.cached_input += usage?.cachedInputTokens ?? 0;
        tokens.output += usage?.outputTokens ?? 0;
      },
    call:
      ({ name }) =>
      ({ isError }, ms) =>
        timed("codex.tool.call", { tool: name, success: String(!isError) }, ms),
    close: () => outbox.close(),
  };
}

type Group = [Measurement, ...Measurement[]];

function groups(all: readonly Measurement[], keyOf: (one: Measurement) => string): Group[] {
  const byKey = new Map<string, Group>();
  for (const one of all) {
    const group = byKey.get(keyOf(one));
    if (group) group.push(one);
    else byKey.set(keyOf(one), [one]);
  }
  return [...byKey.values()];
}

function metricOf(group: Group, period: Period): MetricData {
  const [{ name, value }] = group;
  const unit = name.endsWith("_ms") ? "ms" : "";
  const common = {
    descriptor: { name, description: "", unit, valueType: ValueType.INT },
    aggregationTemporality: AggregationTemporality.DELTA,
  };
  const points = <Value>(summarise: (series: Group) => Value) =>
    groups(group, ({ attributes }) => JSON.stringify(attributes)).map((series) => ({
      ...period,
      attributes: series[0].attributes,
      value: summarise(series),
    }));
  return value === undefined
    ? {
        ...common,
        dataPointType: DataPointType.SUM,
        isMonotonic: true,
        dataPoints: points(({ length }) => length),
      }
    : { ...common, dataPointType: DataPointType.HISTOGRAM, dataPoints: points(histogramOf) };
}

function histogramOf(series: Group): Histogram {
  const values = series.map(({ value = 0 }) => value);
  const buckets = values.map((value) => BOUNDARIES.filter((boundary) => boundary < value).length);
  const counts = Array.from(
    { length: BOUNDARIES.length + 1 },
    (_, bucket) => buckets.filter((other) => other === bucket).length,
  );
  return {
    buckets: { boundaries: BOUNDARIES, counts },
    count: values.length,
    sum: values.reduce((sum, value) => sum + value, 0),
    min: Math.min(...values),
    max: Math.max(...values),
  };
}
