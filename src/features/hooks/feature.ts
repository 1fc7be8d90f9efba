import type { Feature } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";
import type { LoadPlugins } from "../../engine/plugin.ts";

export function hooksFeature(_loadPlugins: LoadPlugins): Feature {
  return () => ({});
}

export function hooksRequests(_loadPlugins: LoadPlugins): LoadHandlers {
  return async () => ({});
}
