import type { LoadHandlers } from "../../engine/host.ts";

export const importRequests: LoadHandlers = async () => (await import("./requests.ts")).importHandlers;
