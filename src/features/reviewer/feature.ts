import { once } from "../../base/async.ts";
import type { Feature } from "../../engine/feature.ts";
import type { AutomaticReviewer } from "./automatic-reviewer.ts";

/** The automatic reviewer. A thread that does not use it does not load it. */
export const reviewerFeature: Feature = (context) => {
  let loaded: AutomaticReviewer | undefined;
  const load = once(async () => {
    loaded = new (await import("./automatic-reviewer.ts")).AutomaticReviewer(context);
    return loaded;
  });
  const isInUse = (): boolean => context.config.permissions.reviewer === "auto_review";

  return {
    beforeStep: async () => (isInUse() ? (await load()).followSettings() : undefined),
    // A strict turn needs it even where the user answers approvals.
    reviewer: { review: async (...question) => (await load()).review(...question) },
    onCall: (turn) => (isInUse() ? loaded?.scoreLatestCall(turn) : undefined),
    requests: async () => (await import("./requests.ts")).reviewerRequests(load),
    close: async () => loaded?.close(),
  };
};
