import type { Feature } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";

export const checkpointsFeature: Feature = () => ({});

export const checkpointRequests: LoadHandlers = async () => ({});
