import type { Feature } from "../../engine/feature.ts";

/** Tools that read, edit and write files, for models that were not trained on patches. */
export const editToolsFeature: Feature = (context) => ({
  tools: async () => (context.model.knowsApplyPatch ? [] : (await import("./tools.ts")).editTools),
});
