import type { Contribution, Feature } from "../../engine/feature.ts";

/** Code mode, for the models that call tools from JavaScript. A thread on another model does not load it. */
export const codeModeFeature: Feature = (context) => {
  let loaded: Contribution | undefined;
  return {
    async wrapTools(tools) {
      if (!context.model.codeMode) return tools;
      const { codeMode } = await import("./code-mode.ts");
      loaded ??= codeMode(context);
      return (await loaded.wrapTools?.(tools)) ?? tools;
    },
    onRequest: (turn) => (context.model.codeMode ? loaded?.onRequest?.(turn) : undefined),
    onTurnEnd: (turn, end) => loaded?.onTurnEnd?.(turn, end),
    // Another model has no `wait` to follow the news up with.
    takeNews: () => (context.model.codeMode ? loaded?.takeNews?.() : undefined),
    close: async () => loaded?.close?.(),
  };
};
