import type { Feature } from "../../engine/feature.ts";

/** Lets the model watch its own window, keep notes, and start afresh. */
export const windowToolsFeature: Feature = async (context) => {
  if (!context.config.compaction.modelManagesWindow) return {};
  const { windowTools } = await import("./window-tools.ts");
  return windowTools(context);
};
