import type { FeatureContext } from "../../engine/feature.ts";
import { functionTool } from "../../tools/function-tool.ts";
import type { Tool } from "../../tools/tool.ts";
import { Input } from "./input.ts";

const NAMESPACE = { name: "image_gen", description: "Makes images." };

export function imageGenerationTool(context: FeatureContext): Tool {
  const tool = functionTool({
    name: "imagegen",
    description:
      "Makes an image from a description, or edits images. It is saved outside the project: copy it to where it is needed.",
    input: Input,
    valueType: "{ image_url?: string; output_hint: string }",
    // An earlier call may still be making a file that this one refers to.
    isExclusive: () => true,
    plan: (input, toolContext, callId) => ({
      run: async (signal: AbortSignal) =>
        (await import("./generate.ts")).generateImage({ input, callId, context, toolContext, signal }),
    }),
  });
  return {
    ...tool,
    namespace: NAMESPACE.name,
    spec: (model) => ({ ...tool.spec(model), namespace: NAMESPACE }),
  };
}
