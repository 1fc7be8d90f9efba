import { TiroError } from "../../base/errors.ts";
import { loadConfig } from "../../config/load-config.ts";
import type { FeatureCommand, FeatureContext } from "../../engine/feature.ts";
import type { HookRunner } from "./runner.ts";

export function hooksCommand(context: FeatureContext, runner: HookRunner): FeatureCommand {
  return {
    name: "hooks",
    summary: "List the hooks, or trust some",
    usage: "[trust N... | trust all]",
    // A running turn could change a script between the user's look at it and this.
    needsIdle: true,
    async run(argument) {
      const { chosenKeys, hooksAsText } = await import("../../protocol/extensions/hook-text.ts");
      const { describeHooks, trustHooks } = await import("./listing.ts");
      const { config } = context;
      const describe = () => describeHooks(runner.hooks, config, runner.trustLayers);
      const [verb, ...words] = argument.split(/\s+/).filter(Boolean);
      if (verb !== undefined && verb !== "trust") throw new TiroError("Write /hooks, or /hooks trust N.");
      if (verb === "trust") {
        await trustHooks(runner.hooks, chosenKeys(await describe(), words), config);
        runner.trustLayers = loadConfig(config.options).layers;
      }
      return { type: "text", text: hooksAsText(await describe()) };
    },
  };
}
