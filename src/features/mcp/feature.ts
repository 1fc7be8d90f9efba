import type { Feature } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";
import type { LoadPlugins } from "../../engine/plugin.ts";

export function mcpFeature(_loadPlugins: LoadPlugins): Feature {
  return () => ({});
}

export function mcpRequests(_loadPlugins: LoadPlugins): LoadHandlers {
  return async () => ({});
}
