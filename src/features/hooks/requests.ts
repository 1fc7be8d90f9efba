import * as v from "valibot";
import type { Config } from "../../config/config.ts";
import type { RequestContext } from "../../engine/host.ts";
import type { LoadPlugins } from "../../engine/plugin.ts";
import type { HookListing, HookRequests } from "../../protocol/extensions/hooks.ts";
import { ConfigRequestSchema } from "../../protocol/request-schemas.ts";
import type { Handlers } from "../../protocol/requester.ts";
import { findHooks } from "./find-hooks.ts";
import type { Hook } from "./hook.ts";
import { describeHooks, trustHooks } from "./listing.ts";

export function hookHandlers(loadPlugins: LoadPlugins): Handlers<HookRequests, RequestContext> {
  async function find(config: Config): Promise<{ hooks: Hook[]; warnings: string[] }> {
    const warnings: string[] = [];
    const warn = (message: string): void => void warnings.push(message);
    return { hooks: findHooks(config, await loadPlugins(config, warn), warn), warnings };
  }
  async function list(config: Config): Promise<HookListing> {
    const { hooks, warnings } = await find(config);
    return { hooks: await describeHooks(hooks, config), warnings };
  }

  return {
    listHooks: {
      params: v.object({ config: ConfigRequestSchema }),
      run: ({ config }, { readConfig }) => list(readConfig(config)),
    },
    trustHooks: {
      params: v.object({ config: ConfigRequestSchema, keys: v.array(v.string()) }),
      async run({ config: request, keys }, { readConfig }) {
        const config = readConfig(request);
        await trustHooks((await find(config)).hooks, keys, config);
        return list(readConfig(request));
      },
    },
  };
}
