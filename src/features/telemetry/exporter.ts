import type { SpanExporter } from "@opentelemetry/sdk-trace-base";
import { describeError, TiroError } from "../../base/errors.ts";
import { MAX_SETTINGS_MIB, readLimitedOrPiped } from "../../base/read-limited.ts";
import type { Warn } from "../../config/layer.ts";
import type { TraceSettings } from "./settings.ts";

/** Also the longest that an exit waits for a collector. */
export const EXPORT_TIMEOUT_MS = 2000;

/** It warns of a failed export, of which the SDK would say nothing. */
export async function openExporter(
  { endpoint, headers, isJson, tls }: TraceSettings,
  warn: Warn,
): Promise<SpanExporter> {
  const { OTLPTraceExporter } = await (isJson
    ? import("@opentelemetry/exporter-trace-otlp-http")
    : import("@opentelemetry/exporter-trace-otlp-proto"));
  const httpAgentOptions = {
    ca: read(tls["ca-certificate"]),
    cert: read(tls["client-certificate"]),
    key: read(tls["client-private-key"]),
  };
  const exporter = new OTLPTraceExporter({
    url: endpoint,
    headers,
    timeoutMillis: EXPORT_TIMEOUT_MS,
    httpAgentOptions,
  });
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        if (result.error)
          warn(`Traces could not be sent to ${new URL(endpoint).origin}: ${describeError(result.error)}.`);
        done(result);
      }),
    shutdown: () => exporter.shutdown(),
  };
}

function read(path: string | undefined): Buffer | undefined {
  try {
    return path === undefined ? undefined : readLimitedOrPiped(path, MAX_SETTINGS_MIB);
  } catch (error) {
    throw new TiroError(`Cannot read ${path}: ${describeError(error)}. Correct the exporter's tls settings.`);
  }
}
