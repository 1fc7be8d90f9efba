import type { Feature } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";

export const goalsFeature: Feature = () => ({});

export const goalsRequests: LoadHandlers = async () => ({});
