import type { Feature } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";
import type { LoadPlugins } from "../../engine/plugin.ts";

export const loadPlugins: LoadPlugins = async () => [];

export const pluginsFeature: Feature = () => ({});

export const pluginRequests: LoadHandlers = async () => ({});
