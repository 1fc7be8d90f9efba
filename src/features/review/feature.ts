import * as v from "valibot";
import type { Feature } from "../../engine/feature.ts";

export const reviewFeature: Feature = (context) => ({
  review: async (target, turn) => (await import("./review-turn.ts")).review(context, target, turn),
  requests: () => ({
    listReviewChoices: {
      params: v.object({}),
      run: async () => (await import("./choices.ts")).listChoices(context.sites[0]),
    },
  }),
});
