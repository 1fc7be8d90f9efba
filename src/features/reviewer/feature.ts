import { isDeepStrictEqual } from "node:util";
import type { AutoReviewConfig } from "../../config/config.ts";
import type { Contribution, Feature } from "../../engine/feature.ts";

/** The automatic reviewer. A thread that does not use it does not load it. */
export const reviewerFeature: Feature = (context) => {
  let loaded: { readonly settings: AutoReviewConfig; readonly part: Contribution } | undefined;
  const isInUse = (): boolean => context.config.permissions.reviewer === "auto_review";

  return {
    async beforeStep() {
      const settings = context.config.permissions.autoReview;
      if (!isInUse() || isDeepStrictEqual(settings, loaded?.settings)) return;
      await loaded?.part.close?.();
      const { automaticReviewer } = await import("./automatic-reviewer.ts");
      loaded = { settings, part: automaticReviewer(context) };
    },
    get reviewer() {
      return loaded?.part.reviewer;
    },
    onCall: (turn) => (isInUse() ? loaded?.part.onCall?.(turn) : undefined),
    close: async () => loaded?.part.close?.(),
  };
};
