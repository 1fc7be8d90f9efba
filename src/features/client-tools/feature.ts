import type { Feature } from "../../engine/feature.ts";

/** The tools that the front end runs itself. */
export const clientToolsFeature: Feature = async ({ request }) => {
  if (!request.tools?.length) return {};
  const { clientTools } = await import("./client-tools.ts");
  const tools = clientTools(request.tools);
  return { tools: () => tools };
};
