import { once } from "../../base/async.ts";
import type { Config } from "../../config/config.ts";
import { loadConfig } from "../../config/load-config.ts";
import type { Feature } from "../../engine/feature.ts";
import type { LoadHandlers } from "../../engine/host.ts";
import type { LoadPlugins } from "../../engine/plugin.ts";
import type { ThreadServers } from "./thread-servers.ts";

/** A thread with no server configured loads nothing more than this. */
export function mcpFeature(loadPlugins: LoadPlugins): Feature {
  return async (context) => {
    let loaded: ThreadServers | undefined;
    let followed: Config | undefined;
    const load = once(async () => {
      loaded = new (await import("./thread-servers.ts")).ThreadServers(context);
      return loaded;
    });
    const servers = async () => (await load()).servers;

    async function follow(config: Config): Promise<void> {
      const plugins = await loadPlugins(config, context.report.warn);
      const isInUse =
        config.layers.some(({ table }) => "mcp_servers" in table) ||
        plugins.some(({ mcpServers }) => Object.keys(mcpServers).length > 0);
      if (isInUse || loaded) await (await load()).follow(config, plugins);
    }

    async function followSettings(): Promise<void> {
      if (followed === context.config) return;
      followed = context.config;
      await follow(followed);
    }

    async function reload(): Promise<void> {
      await follow(loadConfig(context.config.options));
      loaded?.servers.retryFailed();
    }

    await followSettings();
    await loaded?.awaitRequired();
    return {
      beforeStep: followSettings,
      tools: (turn) => loaded?.tools(turn) ?? [],
      sections: () => loaded?.sections() ?? [],
      onRequest: () => void loaded?.startSoon(),
      commands: [
        {
          name: "mcp",
          usage: "[reload | SERVER]",
          summary: "Show the MCP servers and their tools",
          run: async (argument) =>
            (await import("./command.ts")).mcpCommand(argument, await servers(), reload),
        },
      ],
      requests: async () =>
        (await import("./thread-requests.ts")).threadHandlers({
          inUse: () => loaded?.servers,
          servers,
          reload,
        }),
      close: async () => loaded?.close(),
    };
  };
}

export function mcpRequests(loadPlugins: LoadPlugins): LoadHandlers {
  return once(async () => (await import("./requests.ts")).mcpHandlers(loadPlugins));
}
