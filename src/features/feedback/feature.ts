import type { Feature } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";

export const feedbackFeature: Feature = (context) => ({
  commands: [
    {
      name: "feedback",
      usage: "[CATEGORY PARTS [NOTE]]",
      summary: "Save a redacted bundle for a bug report",
      run: async (argument) => (await import("./command.ts")).feedbackCommand(context, argument),
    },
  ],
});

export const feedbackRequests: LoadHandlers = async () => (await import("./requests.ts")).feedbackHandlers;
