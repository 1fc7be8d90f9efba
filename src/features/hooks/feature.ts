import { existsSync } from "node:fs";
import { join } from "node:path";
import { ancestors, isInside } from "../../base/paths.ts";
import type { Config } from "../../config/config.ts";
import type { Feature } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";
import type { LoadPlugins, Plugin } from "../../engine/plugin.ts";
import type { ThreadHooks } from "./thread-hooks.ts";

/** A thread loads nothing until it has a hook somewhere, which may be only after a change of folder. */
export function hooksFeature(loadPlugins: LoadPlugins): Feature {
  return async (context) => {
    let hooks: ThreadHooks | undefined;
    let followed: Config | undefined;
    let plugins: readonly Plugin[] = [];

    async function followSettings(): Promise<void> {
      if (followed === context.config) return;
      followed = context.config;
      plugins = await loadPlugins(followed, context.report.warn);
      if (mayHaveHooks(followed) || plugins.some((plugin) => plugin.hooks.length > 0))
        hooks ??= (await import("./thread-hooks.ts")).threadHooks(context, () => plugins);
      await hooks?.reportSkipped();
    }

    await followSettings();
    return {
      async onTurnStart(turn) {
        await followSettings();
        await hooks?.onTurnStart?.(turn);
      },
      async beforeStep(turn) {
        await followSettings();
        await hooks?.beforeStep?.(turn);
      },
      get commands() {
        return hooks?.commands;
      },
      takeNews: () => hooks?.takeNews?.(),
      onInput: (...given) => hooks?.onInput?.(...given),
      onRequest: (turn) => hooks?.onRequest?.(turn),
      onSummaryRequest: (...given) => hooks?.onSummaryRequest?.(...given),
      aroundCall: (pending, turn) => hooks?.aroundCall?.(pending, turn) ?? pending.run(pending.call),
      guardSideThread: (...given) => hooks?.guardSideThread?.(...given),
      onApproval: async (...given) => hooks?.onApproval?.(...given),
      onCompaction: (...given) => hooks?.onCompaction?.(...given),
      beforeStop: (turn) => hooks?.beforeStop?.(turn),
      onTurnEnd: (...given) => hooks?.onTurnEnd?.(...given),
      close: async () => hooks?.close?.(),
    };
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
