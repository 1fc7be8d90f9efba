// Sends batches to a collector, over OTLP/HTTP.
import { OTLPExporterBase } from "@opentelemetry/otlp-exporter-base";
import {
  convertLegacyHttpOptions,
  createOtlpHttpExportDelegate,
} from "@opentelemetry/otlp-exporter-base/node-http";
import type { IExporterMetricsHelper, ISerializer } from "@opentelemetry/otlp-transformer";
import { describeError, TiroError } from "../../base/errors.ts";
import { MAX_SETTINGS_MIB, readLimitedOrPiped } from "../../base/read-limited.ts";
import type { Warn } from "../../config/layer.ts";
import type { Destination } from "./settings.ts";

/** Also the longest that an exit waits for a collector. */
export const EXPORT_TIMEOUT_MS = 2000;

export interface Signal<Batch> {
  readonly name: "Traces" | "Logs" | "Metrics";
  readonly json: ISerializer<Batch, unknown>;
  readonly binary: ISerializer<Batch, unknown>;
  readonly counter: IExporterMetricsHelper<Batch>;
}

export type Exporter<Batch> = Pick<OTLPExporterBase<Batch>, "export" | "shutdown">;

/** It warns of a failed export, of which the SDK would say nothing. */
export function openExporter<Batch>(
  { name, json, binary, counter }: Signal<Batch>,
  { endpoint, headers, isJson, tls }: Destination,
  warn: Warn,
): Exporter<Batch> {
  const httpAgentOptions = {
    ca: read(tls["ca-certificate"]),
    cert: read(tls["client-certificate"]),
    key: read(tls["client-private-key"]),
  };
  const options = convertLegacyHttpOptions(
    { url: endpoint, headers, timeoutMillis: EXPORT_TIMEOUT_MS, httpAgentOptions },
    name.toUpperCase(),
    `v1/${name.toLowerCase()}`,
    { "Content-Type": isJson ? "application/json" : "application/x-protobuf" },
  );
  const delegate = createOtlpHttpExportDelegate(options, isJson ? json : binary, name, counter, undefined);
  const exporter = new OTLPExporterBase(delegate);
  return {
    export: (batch, done) =>
      exporter.export(batch, (result) => {
        if (result.error)
          warn(`${name} could not be sent to ${new URL(endpoint).origin}: ${describeError(result.error)}.`);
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
