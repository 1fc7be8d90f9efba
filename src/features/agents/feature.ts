import type { Feature } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";

export const agentsFeature: Feature = () => ({});

export const agentsRequests: LoadHandlers = async () => ({});
