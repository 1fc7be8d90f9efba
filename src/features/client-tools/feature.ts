import type { Feature } from "../../engine/feature.ts";

/** The tools that the front end runs itself. */
export const clientToolsFeature: Feature = async ({ request }) => {
  if (!request.tools?.length) return {};
  const { clientTools, checkNamesDiffer } = await import("./client-tools.ts");
  const tools = clientTools(request.tools);
  checkNamesDiffer(tools, tools);
  return {
    tools: () => tools,
    // Tiro's own tools depend on the step's model and settings.
    wrapTools(all) {
      checkNamesDiffer(tools, all);
      return all;
    },
  };
};
