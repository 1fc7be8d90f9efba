import type { Feature } from "../../engine/feature.ts";

/** OpenTelemetry traces. Nothing is loaded, and nothing sent, unless `[otel]` names an endpoint. */
export const telemetryFeature: Feature = async (context) => {
  if (!context.config.layers.some(({ table }) => "otel" in table)) return {};
  const settings = (await import("./settings.ts")).traceSettings(context.config, context.report.warn);
  return settings ? (await import("./traces.ts")).traces(context, settings) : {};
};
