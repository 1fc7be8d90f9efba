import * as v from "valibot";
import { flag, readSettings, table } from "../../config/schema.ts";
import type { Feature } from "../../engine/feature.ts";
import { functionTool } from "../../tools/function-tool.ts";

const Settings = table(() => ({ features: table(() => ({ view_image: flag })) }));

const viewImageTool = functionTool({
  name: "view_image",
  description: "Shows you a PNG, JPEG, GIF or WebP file.",
  input: v.object({ path: v.string() }),
  // Resizing takes much memory, and an earlier call may still be making the file.
  isExclusive: () => true,
  plan: ({ path }, context, callId) => ({
    run: async (signal: AbortSignal) =>
      (await import("./view-image.ts")).viewImage(path, callId, context, signal),
  }),
});

export const imagesFeature: Feature = (context) => ({
  tools() {
    const { view_image: isOn = true } = readSettings(Settings, context.config.layers).features ?? {};
    return isOn && context.model.acceptsImages ? [viewImageTool] : [];
  },
});
