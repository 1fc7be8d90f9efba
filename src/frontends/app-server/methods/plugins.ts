// Plugins and marketplaces. There is no hosted directory, so a plugin is always named by a marketplace's file.
import { dirname } from "node:path";
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import { realPath } from "../../../base/paths.ts";
import type { PluginInfo, PluginList } from "../../../protocol/extensions/plugins.ts";
import type { ConfigRequest } from "../../../protocol/requests.ts";
import { codexHookEvent } from "../codex/hook-runs.ts";
import { type Call, type Method, type Methods, maybeText, maybeTexts, method } from "./method.ts";
import { skillShape } from "./skills.ts";

const AboutPlugin = v.object({ marketplacePath: maybeText, pluginName: v.string() });

export const PLUGIN_METHODS: Methods = {
  "plugin/list": listing(() => true, { featuredPluginIds: [] }),
  "plugin/installed": listing(({ installedPath }) => installedPath !== null, {}),
  // Only plugins from a hosted directory can be out of step.
  "plugin/reconcile": () => ({
    changedPlugins: [],
    failedRemotePluginIds: [],
    failedMaterializationRemotePluginIds: [],
  }),

  "plugin/read": method(AboutPlugin, async (params, call) => {
    const { config, plugin: id } = await locate(params, call);
    const { plugin, servers } = await call.engine.request("readPlugin", { config, plugin: id });
    const { skills } = await call.engine.request("listSkills", { config });
    const { hooks } = await call.engine.request("listHooks", { config });
    const detail = {
      marketplaceName: plugin.marketplace,
      marketplacePath: params.marketplacePath,
      summary: summaryOf(plugin),
      description: plugin.description,
      skills: skills.filter(({ pluginId }) => pluginId === id).map(skillShape),
      hooks: hooks
        .filter(({ pluginId }) => pluginId === id)
        .map(({ key, event }) => ({ key, eventName: codexHookEvent(event) })),
      mcpServers: servers,
      apps: [],
      appTemplates: [],
    };
    return { plugin: detail };
  }),

  "plugin/install": method(AboutPlugin, async (params, call) => {
    const { plugin } = await call.engine.request("installPlugin", await locate(params, call));
    call.broadcast("skills/changed", {});
    return { authPolicy: plugin.authPolicy, appsNeedingAuth: [] };
  }),

  "plugin/uninstall": method(v.object({ pluginId: v.string() }), async ({ pluginId }, call) => {
    await call.engine.request("removePlugin", { config: call.config, plugin: pluginId });
    call.broadcast("skills/changed", {});
    return {};
  }),

  "marketplace/add": method(
    v.object({ source: v.string(), refName: maybeText, sparsePaths: maybeTexts }),
    ({ source, refName, sparsePaths }, { engine, config }) =>
      engine.request("addMarketplace", {
        config,
        source,
        ref: refName ?? undefined,
        sparsePaths: sparsePaths ?? [],
      }),
  ),
  "marketplace/remove": method(v.object({ marketplaceName: v.string() }), (params, { engine, config }) =>
    engine.request("removeMarketplace", { config, name: params.marketplaceName }),
  ),
  "marketplace/upgrade": method(v.object({ marketplaceName: maybeText }), (params, { engine, config }) =>
    engine.request("upgradeMarketplaces", { config, name: params.marketplaceName ?? undefined }),
  ),
};

function listing(isWanted: (plugin: PluginInfo) => boolean, extra: object): Method {
  return method(v.object({ cwds: maybeTexts }), async ({ cwds }, { engine, config }) => {
    const folders = cwds?.length ? cwds : [config.cwd];
    const lists = await Promise.all(
      folders.map((cwd) => engine.request("listPlugins", { config: { ...config, cwd } })),
    );
    const marketplaces = new Map(
      lists.flatMap((list) => marketplacesOf(list, isWanted)).map((one) => [one.path ?? one.name, one]),
    );
    const errors = new Map(
      lists.flatMap(({ problems }) => problems.map(({ path, message }) => [message, path] as const)),
    );
    const marketplaceLoadErrors = [...errors].map(([message, marketplacePath]) => ({
      marketplacePath,
      message,
    }));
    return { marketplaces: [...marketplaces.values()], marketplaceLoadErrors, ...extra };
  });
}

/** An installed plugin is listed even when its marketplace is gone. */
function marketplacesOf(
  { marketplaces, plugins }: PluginList,
  isWanted: (plugin: PluginInfo) => boolean,
): { name: string; path: string | null }[] {
  const wanted = plugins.filter((plugin) => (plugin.source || plugin.installedPath) && isWanted(plugin));
  return [...new Set(wanted.map(({ marketplace }) => marketplace))].map((name) => ({
    name,
    path: marketplaces.find((marketplace) => marketplace.name === name)?.file ?? null,
    interface: null,
    plugins: wanted.filter(({ marketplace }) => marketplace === name).map(summaryOf),
  }));
}

function summaryOf({
  id,
  name,
  version,
  source,
  installedPath,
  enabled,
  installPolicy,
  authPolicy,
}: PluginInfo): object {
  return {
    id,
    name,
    localVersion: version,
    source:
      source?.type === "git"
        ? {
            type: "git",
            url: source.url,
            path: source.path ?? null,
            refName: source.ref ?? null,
            sha: source.sha ?? null,
          }
        : (source ?? { type: "local", path: installedPath }),
    installed: installedPath !== null,
    enabled,
    installPolicy,
    authPolicy,
    availability: "AVAILABLE",
    interface: null,
    keywords: [],
  };
}

/** A project's marketplace is known only from inside that project. */
async function locate(
  { marketplacePath, pluginName }: v.InferOutput<typeof AboutPlugin>,
  call: Call,
): Promise<{ config: ConfigRequest; plugin: string }> {
  if (!marketplacePath) throw new TiroError("Tiro has no hosted plugin directory. Give a marketplacePath.");
  for (const config of [call.config, { ...call.config, cwd: dirname(marketplacePath) }]) {
    const { marketplaces } = await call.engine.request("listPlugins", { config });
    const found = marketplaces.find(({ file }) => realPath(file) === realPath(marketplacePath));
    if (found) return { config, plugin: `${pluginName}@${found.name}` };
  }
  throw new TiroError(`${marketplacePath} is not a known marketplace. Add it with marketplace/add.`);
}
