import { flag, readSettings, table } from "../../config/schema.ts";
import type { Feature } from "../../engine/feature.ts";
import type { Tool } from "../../tools/tool.ts";

const Settings = table(() => ({ features: table(() => ({ image_generation: flag })) }));

/** Off unless the config asks for it: each image is billed, and no budget can count it. */
export const imageGenerationFeature: Feature = (context) => {
  let tool: Tool | undefined;
  return {
    async tools() {
      const { layers, model } = context.config;
      if (!readSettings(Settings, layers).features?.image_generation) return [];
      if (model.embedded || model.provider.wireApi === "anthropic") return [];
      tool ??= (await import("./tool.ts")).imageGenerationTool(context);
      return [tool];
    },
  };
};
