// The requests about plugins and marketplaces.
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import type { RequestContext } from "../../engine/host.ts";
import type { PluginContents, PluginRequests } from "../../protocol/extensions/plugins.ts";
import { ConfigRequestSchema } from "../../protocol/request-schemas.ts";
import type { Handlers } from "../../protocol/requester.ts";
import { installCopy, saveEnabled, uninstall } from "./install.ts";
import { type Known, listKnown, pick } from "./listing.ts";
import { addMarketplace, removeMarketplace, upgradeMarketplaces } from "./manage-marketplaces.ts";
import { openPlugin } from "./open-plugin.ts";
import { configuredNames } from "./settings.ts";
import { markAsChosen } from "./store.ts";

const text = v.pipe(v.string(), v.nonEmpty());
const configured = { config: ConfigRequestSchema };
const aboutPlugin = { ...configured, plugin: text };

export const pluginHandlers: Handlers<PluginRequests, RequestContext> = {
  listPlugins: {
    params: v.object(configured),
    run({ config }, { readConfig }) {
      const { known, ...rest } = listKnown(readConfig(config));
      return { ...rest, plugins: known.map(({ info }) => info) };
    },
  },
  readPlugin: {
    params: v.object(aboutPlugin),
    run: ({ config, plugin }, { readConfig }) => contentsOf(plugin, readConfig(config), []),
  },
  installPlugin: {
    params: v.object(aboutPlugin),
    async run({ config: request, plugin }, { readConfig }) {
      const config = readConfig(request);
      const { known, problems } = listKnown(config);
      const unknown = `No marketplace offers ${plugin}. \`tiro plugin list --available\` shows what they do offer.`;
      const whenNone = [unknown, ...problems.map(({ message }) => message)].join("\n");
      const { info, offer } = pick(
        known.filter((one) => one.offer),
        plugin,
        whenNone,
      );
      if (!offer) throw new TiroError(whenNone);

      const warnings: string[] = [];
      await installCopy(info, offer, info.installedPath, config, (message) => warnings.push(message));
      await saveEnabled(config, info, true);
      return contentsOf(info.id, readConfig(request), warnings);
    },
  },
  removePlugin: {
    params: v.object(aboutPlugin),
    async run({ config: request, plugin }, { readConfig }) {
      const config = readConfig(request);
      const { info } = pickInstalled(plugin, config);
      return { plugin: info, keptPath: await uninstall(info, config) };
    },
  },
  setPluginEnabled: {
    params: v.object({ ...aboutPlugin, enabled: v.boolean() }),
    async run({ config: request, plugin, enabled }, { readConfig }) {
      const config = readConfig(request);
      const { info } = pickInstalled(plugin, config);
      await saveEnabled(config, info, enabled);
      if (enabled) markAsChosen(config.homes, info);
      return pickInstalled(info.id, readConfig(request)).info;
    },
  },
  addMarketplace: {
    params: v.object({
      ...configured,
      source: text,
      ref: v.optional(text),
      sparsePaths: v.optional(v.array(text)),
    }),
    run: (params, { readConfig }) => addMarketplace(params, readConfig(params.config)),
  },
  removeMarketplace: {
    params: v.object({ ...configured, name: text }),
    run: ({ config, name }, { readConfig }) => removeMarketplace(name, readConfig(config)),
  },
  upgradeMarketplaces: {
    params: v.object({ ...configured, name: v.optional(text) }),
    run: ({ config, name }, { readConfig }) => upgradeMarketplaces(name, readConfig(config)),
  },
};

function pickInstalled(plugin: string, config: Config): Known {
  const ids = configuredNames(config, "plugins");
  const installed = listKnown(config).known.filter(({ info }) => ids.includes(info.id));
  return pick(installed, plugin, `${plugin} is not installed. \`tiro plugin list\` shows what is.`);
}

function contentsOf(plugin: string, config: Config, earlier: readonly string[]): PluginContents {
  const whenNone = `There is no plugin ${plugin}. \`tiro plugin list --available\` shows them.`;
  const { info, copy } = pick(listKnown(config).known, plugin, whenNone);
  const warnings = [...earlier];
  const opened = copy && openPlugin(info, copy, config, (message) => warnings.push(message));
  return {
    plugin: info,
    servers: Object.keys(opened?.mcpServers ?? {}),
    hookFiles: opened?.hooks.map(({ file }) => file) ?? [],
    warnings,
  };
}
