import type { Feature } from "../../engine/feature.ts";

/** Tools that read, edit and write files, for models that were not trained on patches. */
export const editToolsFeature: Feature = async ({ model }) => {
  if (model.knowsApplyPatch) return {};
  const { editTools } = await import("./tools.ts");
  return { tools: editTools };
};
