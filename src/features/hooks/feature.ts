import { existsSync } from "node:fs";
import { join } from "node:path";
import { ancestors, isInside } from "../../base/paths.ts";
import type { Config } from "../../config/config.ts";
import type { Feature } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";
import type { LoadPlugins } from "../../engine/plugin.ts";

/** A thread with no hook anywhere loads nothing. */
export function hooksFeature(loadPlugins: LoadPlugins): Feature {
  return async (context) => {
    const plugins = await loadPlugins(context.config, context.report.warn);
    if (!mayHaveHooks(context.config) && plugins.every(({ hooks }) => hooks.length === 0)) return {};
    const { threadHooks } = await import("./thread-hooks.ts");
    return threadHooks(context, plugins);
  };
}

export function hooksRequests(loadPlugins: LoadPlugins): LoadHandlers {
  return async () => (await import("./requests.ts")).hookHandlers(loadPlugins);
}

export const notifyFeature: Feature = async (context) => {
  if (!context.config.layers.some(({ table }) => "notify" in table)) return {};
  return (await import("./notify.ts")).notifier(context);
};

function mayHaveHooks({ homes, cwd, project, layers, sourceFiles, options }: Config): boolean {
  const parents = ancestors(cwd).filter((folder) => isInside(folder, project.root));
  const folders = [
    homes.codex,
    homes.tiro,
    ...["codex", "tiro"].map((name) => join(options.systemFolder ?? "/etc", name)),
    ...parents.flatMap((parent) => [join(parent, ".codex"), join(parent, ".tiro")]),
  ];
  return (
    layers.some(({ table }) => "hooks" in table) ||
    sourceFiles.some((file) => file.endsWith("requirements.toml")) ||
    folders.some((folder) => existsSync(join(folder, "hooks.json")))
  );
}
