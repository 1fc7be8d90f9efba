import type { Feature } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";

export const memoryFeature: Feature = () => ({});

export const memoryRequests: LoadHandlers = async () => ({});
