import { describeError } from "../../base/errors.ts";
import type { Feature } from "../../engine/feature.ts";

/** OpenTelemetry traces, logs and metrics. Nothing is loaded, and nothing sent, unless `[otel]` names an endpoint. */
export const telemetryFeature: Feature = async (context) => {
  if (!context.config.layers.some(({ table }) => "otel" in table)) return {};
  try {
    const settings = (await import("./settings.ts")).otelSettings(context.config, context.report.warn);
    return settings ? (await import("./telemetry.ts")).telemetry(context, settings) : {};
  } catch (error) {
    // A thread does not need its telemetry.
    context.report.warn(`No traces, logs or metrics are sent: ${describeError(error)}`);
    return {};
  }
};
