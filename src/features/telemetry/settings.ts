import { isAbsolute } from "node:path";
import * as v from "valibot";
import { describeError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import { describeSetting, type Warn } from "../../config/layer.ts";
import { anyTable, flag, mapOf, oneOf, readSettings, table, text } from "../../config/schema.ts";
import { isHeaderValue, isHttpUrl } from "../../config/settings.ts";
import { isTable, tableWithout } from "../../config/toml.ts";

export interface Destination {
  readonly endpoint: string;
  readonly isJson: boolean;
  readonly headers: Readonly<Record<string, string>>;
  readonly tls: Readonly<
    Partial<Record<"ca-certificate" | "client-certificate" | "client-private-key", string>>
  >;
}

export interface OtelSettings {
  readonly traces: Destination | undefined;
  readonly logs: Destination | undefined;
  readonly metrics: Destination | undefined;
  readonly environment: string;
  readonly attributes: Readonly<Record<string, string>>;
  readonly withPrompts: boolean;
  readonly withAnswers: boolean;
}

// A relative one would lie in the workspace.
const file = v.pipe(text, v.check(isAbsolute, "an absolute path"));
const overHttp = table(() => ({
  endpoint: v.pipe(text, v.check(isHttpUrl, "a URL that starts with http:// or https://")),
  protocol: oneOf(["binary", "json"]),
  headers: mapOf(v.pipe(text, v.check(isHeaderValue, "one line of plain text"))),
  tls: table(() => ({ "ca-certificate": file, "client-certificate": file, "client-private-key": file })),
}));
const byName = v.pipe(
  text,
  v.transform(() => ({})),
);
const byTable = table(() => ({ "otlp-http": overHttp, "otlp-grpc": anyTable }));
const exporter = v.lazy((input) => (isTable(input) ? byTable : byName)) as typeof byTable;

const schema = table(() => ({
  otel: table(() => ({
    trace_exporter: exporter,
    exporter,
    metrics_exporter: exporter,
    environment: text,
    span_attributes: mapOf(text),
    log_user_prompt: flag,
    log_agent_responses: flag,
  })),
}));

const EXPORTER_KEYS = ["trace_exporter", "exporter", "metrics_exporter"] as const;

type ExporterKey = (typeof EXPORTER_KEYS)[number];
type Otel = NonNullable<v.InferOutput<typeof schema>["otel"]>;

export function unlessBroken<Result>(open: () => Result, warn: Warn): Result | undefined {
  try {
    return open();
  } catch (error) {
    warn(`An exporter is left out: ${describeError(error)}`);
    return undefined;
  }
}

/** Undefined if nothing is to be sent. */
export function otelSettings({ layers }: Config, warn: Warn): OtelSettings | undefined {
  /** Each exporter is read without the others, so that a fault in one leaves those working. */
  function read(only?: ExporterKey): Otel {
    const others = EXPORTER_KEYS.filter((key) => key !== only).map((key) => ["otel", key]);
    const narrowed = layers.map((layer) => ({ ...layer, table: others.reduce(tableWithout, layer.table) }));
    return readSettings(schema, narrowed).otel ?? {};
  }
  function destinationOf(key: ExporterKey): Destination | undefined {
    const written = read(key)[key] ?? {};
    const { endpoint, protocol, headers = {}, tls = {} } = written["otlp-http"] ?? {};
    if (endpoint !== undefined) return { endpoint, isJson: protocol === "json", headers, tls };
    if (Object.keys(written).length > 0)
      warn(
        `${describeSetting(layers, ["otel", key])} has no effect: Tiro needs otlp-http, with an endpoint.`,
      );
    return undefined;
  }
  const otel = read();
  const [traces, logs, metrics] = EXPORTER_KEYS.map((key) => unlessBroken(() => destinationOf(key), warn));
  if (!traces && !logs && !metrics) return undefined;
  return {
    traces,
    logs,
    metrics,
    environment: otel.environment ?? "dev",
    attributes: otel.span_attributes ?? {},
    withPrompts: otel.log_user_prompt ?? false,
    withAnswers: otel.log_agent_responses ?? false,
  };
}
