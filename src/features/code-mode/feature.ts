import type { Feature } from "../../engine/feature.ts";

/** Code mode, for the models that call tools from JavaScript. A thread on another model does not load it. */
export const codeModeFeature: Feature = async (context) => {
  if (!context.model.codeMode) return {};
  const { codeMode } = await import("./code-mode.ts");
  return codeMode(context);
};
