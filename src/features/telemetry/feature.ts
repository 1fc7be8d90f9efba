import { describeError } from "../../base/errors.ts";
import type { Feature } from "../../engine/feature.ts";

/** OpenTelemetry traces. Nothing is loaded, and nothing sent, unless `[otel]` names an endpoint. */
export const telemetryFeature: Feature = async (context) => {
  if (!context.config.layers.some(({ table }) => "otel" in table)) return {};
  try {
    const settings = (await import("./settings.ts")).traceSettings(context.config, context.report.warn);
    return settings ? await (await import("./traces.ts")).traces(context, settings) : {};
  } catch (error) {
    // A thread does not need its traces.
    context.report.warn(`No traces are sent: ${describeError(error)}`);
    return {};
  }
};
