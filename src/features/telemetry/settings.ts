import { isAbsolute } from "node:path";
import * as v from "valibot";
import type { Config } from "../../config/config.ts";
import { describeSetting, type Warn } from "../../config/layer.ts";
import { anyTable, flag, mapOf, oneOf, readSettings, table, text } from "../../config/schema.ts";
import { isHeaderValue, isHttpUrl } from "../../config/settings.ts";
import { isTable } from "../../config/toml.ts";

export interface TraceSettings {
  readonly endpoint: string;
  readonly isJson: boolean;
  readonly headers: Readonly<Record<string, string>>;
  readonly tls: Readonly<
    Partial<Record<"ca-certificate" | "client-certificate" | "client-private-key", string>>
  >;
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
const unusedExporter = v.lazy((input) => (isTable(input) ? anyTable : byName));

const schema = table(() => ({
  otel: table(() => ({
    trace_exporter: exporter,
    exporter: unusedExporter,
    metrics_exporter: unusedExporter,
    environment: text,
    span_attributes: mapOf(text),
    log_user_prompt: flag,
    log_agent_responses: flag,
  })),
}));

export function traceSettings({ layers }: Config, warn: Warn): TraceSettings | undefined {
  const otel = readSettings(schema, layers).otel ?? {};
  const named = (key: string): string => describeSetting(layers, ["otel", key]);
  for (const key of ["exporter", "metrics_exporter"] as const) {
    if (Object.keys(otel[key] ?? {}).length > 0)
      warn(`${named(key)} has no effect: Tiro sends only traces, to trace_exporter.`);
  }
  const http = otel.trace_exporter?.["otlp-http"];
  if (http?.endpoint === undefined) {
    if (Object.keys(otel.trace_exporter ?? {}).length > 0)
      warn(`${named("trace_exporter")} has no effect: Tiro needs otlp-http, with an endpoint.`);
    return undefined;
  }
  return {
    endpoint: http.endpoint,
    isJson: http.protocol === "json",
    headers: http.headers ?? {},
    tls: http.tls ?? {},
    environment: otel.environment ?? "dev",
    attributes: otel.span_attributes ?? {},
    withPrompts: otel.log_user_prompt ?? false,
    withAnswers: otel.log_agent_responses ?? false,
  };
}
