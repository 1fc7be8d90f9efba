import { resolve } from "node:path";
import * as v from "valibot";
import { TiroError } from "../../../base/errors.ts";
import type { HookInfo } from "../../../protocol/extensions/hooks.ts";
import { codexHookEvent } from "../codex/hook-runs.ts";
import { type Call, type Methods, maybeTexts, method } from "./method.ts";

export const HOOK_METHODS: Methods = {
  "hooks/list": method(v.object({ cwds: maybeTexts }), async ({ cwds }, call) => ({
    data: await Promise.all(
      (cwds?.length ? cwds : [call.config.cwd]).map((cwd) => listIn(resolve(cwd), call)),
    ),
  })),
};

/** One folder's fault leaves the others listed. */
async function listIn(cwd: string, { engine, config }: Call): Promise<object> {
  try {
    const { hooks, warnings } = await engine.request("listHooks", { config: { ...config, cwd } });
    return { cwd, hooks: hooks.map((hook, index) => hookShape(hook, index, cwd)), warnings, errors: [] };
  } catch (error) {
    if (!(error instanceof TiroError)) throw error;
    return { cwd, hooks: [], warnings: [], errors: [{ path: cwd, message: error.message }] };
  }
}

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
