import * as v from "valibot";
import type { Feature } from "../../engine/feature.ts";
import { functionTool } from "../../tools/function-tool.ts";

const viewImageTool = functionTool({
  name: "view_image",
  description: "Shows you a PNG, JPEG, GIF or WebP file.",
  input: v.object({ path: v.string() }),
  // Resizing takes much memory, and an earlier call may still be making the file.
  isExclusive: () => true,
  plan: ({ path }, context) => ({
    run: async (signal: AbortSignal) => (await import("./view-image.ts")).viewImage(path, context, signal),
  }),
});

export const imagesFeature: Feature = (context) => ({
  tools: () => (context.model.acceptsImages ? [viewImageTool] : []),
});
