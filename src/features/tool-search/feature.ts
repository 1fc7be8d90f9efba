import type { Feature } from "../../engine/feature.ts";
import type { Deferrer } from "./deferrer.ts";
import { exposed } from "./exposure.ts";

/** Keeps tools out of the prompt until the model searches for them. It loads only if some tool may wait. */
export const toolSearchFeature: Feature = (context) => {
  let deferrer: Deferrer | undefined;
  return {
    tools: () => deferrer?.changeMarker() ?? [],
    async wrapTools(given) {
      const tools = exposed(given, context.config, context.model.codeMode);
      if (!deferrer && !tools.some(({ deferral }) => deferral)) return tools;
      deferrer ??= new (await import("./deferrer.ts")).Deferrer(context);
      return deferrer.declare(tools);
    },
  };
};
