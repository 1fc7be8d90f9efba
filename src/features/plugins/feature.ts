import { TiroError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import { isFeatureOn } from "../../config/features.ts";
import { taggedSection } from "../../context/sections.ts";
import type { Feature } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";
import { currentPlugins, type LoadPlugins, type Plugin } from "../../engine/plugin.ts";
import { describePlugins } from "../../protocol/extensions/plugins.ts";
import type { CommandResult } from "../../protocol/thread-requests.ts";

const GUIDE =
  "The user has installed these plugins. A plugin is used through its skills, whose names begin with `PLUGIN:`, " +
  "and the tools of its MCP servers. In its files, ${CLAUDE_PLUGIN_ROOT} stands for its folder.";

/** Nothing is loaded unless the config names a plugin. */
export const loadPlugins: LoadPlugins = async (config, warn) => {
  if (!config.layers.some(({ table }) => "plugins" in table) || !isFeatureOn("plugins", config.layers))
    return [];
  return (await import("./load.ts")).loadEnabled(config, warn);
};

export const pluginsFeature: Feature = async (context) => {
  const { config } = context;
  const plugins = currentPlugins(loadPlugins, context);
  const recommends =
    isFeatureOn("recommended_plugins", config.layers) && isFeatureOn("plugins", config.layers);
  const recommended = recommends ? (await import("./recommend.ts")).recommendations(config) : undefined;
  const guide = async () =>
    context.model.wantsGuides?.plugins === false ? undefined : instructionsFor(await plugins());
  const summary = "List the installed plugins, and those on offer";
  return {
    sections: async () => [
      taggedSection("developer", "plugins_instructions", await guide()),
      taggedSection("developer", "recommended_plugins", recommended),
    ],
    commands: [{ name: "plugins", summary, run: (argument) => list(argument, context.config) }],
  };
};

export const pluginRequests: LoadHandlers = async () => (await import("./requests.ts")).pluginHandlers;

function instructionsFor(plugins: readonly Plugin[]): string | undefined {
  const lines = plugins.map(({ name, root, mcpServers }) => {
    const servers = Object.keys(mcpServers);
    return `- ${name} (${root})${servers.length > 0 ? `, with the MCP servers ${servers.join(", ")}` : ""}`;
  });
  return lines.length > 0 ? [GUIDE, ...lines].join("\n") : undefined;
}

async function list(argument: string, config: Config): Promise<CommandResult> {
  if (argument.trim()) throw new TiroError("/plugins only lists. To change them, see: tiro plugin --help");
  const { known, problems } = (await import("./listing.ts")).listKnown(config);
  const lines = [
    ...describePlugins(known.map(({ info }) => info)),
    ...problems.map(({ message }) => message),
  ];
  return { type: "text", text: lines.join("\n") };
}
