import type { Feature } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";

export const feedbackFeature: Feature = () => ({});

export const feedbackRequests: LoadHandlers = async () => ({});
