import type { Feature } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";

export const reviewFeature: Feature = () => ({});

export const reviewRequests: LoadHandlers = async () => ({});
