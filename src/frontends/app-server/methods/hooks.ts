import { resolve } from "node:path";
import type { HookInfo } from "../../../protocol/extensions/hooks.ts";
import { codexHookEvent } from "../codex/hook-runs.ts";
import type { Methods } from "./method.ts";
import { perFolderMethod } from "./per-folder.ts";

export const HOOK_METHODS: Methods = {
  "hooks/list": perFolderMethod({ hooks: [], warnings: [] }, async (config, { engine }) => {
    const { hooks, warnings } = await engine.request("listHooks", { config });
    return { hooks: hooks.map((hook, index) => hookShape(hook, index, config.cwd)), warnings, errors: [] };
  }),
};

function hookShape(hook: HookInfo, displayOrder: number, cwd: string): object {
  const { key, matcher, command, statusMessage, pluginId, trust } = hook;
  return {
    key,
    eventName: codexHookEvent(hook.event),
    handlerType: "command",
    command,
    async: hook.isAsync,
    matcher,
    timeoutSec: Math.ceil(hook.timeoutSeconds),
    statusMessage,
    additionalContextLimit: null,
    sourcePath: resolve(cwd, hook.file),
    source: hook.origin,
    pluginId,
    environmentId: null,
    displayOrder,
    enabled: trust !== "disabled",
    isManaged: trust === "managed",
    currentHash: hook.hash,
    trustStatus: trust === "disabled" ? "untrusted" : trust,
  };
}
