import type { Feature } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";
import type { LoadPlugins } from "../../engine/plugin.ts";

export function skillsFeature(_loadPlugins: LoadPlugins): Feature {
  return () => ({});
}

export function skillsRequests(_loadPlugins: LoadPlugins): LoadHandlers {
  return async () => ({});
}
