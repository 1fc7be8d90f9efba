import type { Feature } from "../../engine/feature.ts";

/** The automatic reviewer. A thread that does not use it does not load it. */
export const reviewerFeature: Feature = async (context) => {
  if (context.config.permissions.reviewer !== "auto_review") return {};
  const { automaticReviewer } = await import("./automatic-reviewer.ts");
  return automaticReviewer(context);
};
