// Shows hooks to the user, and takes their trust.
import { TiroError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import { writeSettings } from "../../config/write-settings.ts";
import type { HookInfo } from "../../protocol/extensions/hooks.ts";
import type { Hook } from "./hook.ts";
import { editsToTrust, scriptsOf, trustOf } from "./trust.ts";

export function describeHooks(
  hooks: readonly Hook[],
  config: Config,
  layers = config.layers,
): Promise<HookInfo[]> {
  const described = hooks.map(async (hook) => {
    const { key, event, command, timeoutSeconds, isAsync, hash, source } = hook;
    return {
      key,
      event,
      matcher: hook.matcher ?? null,
      command,
      timeoutSeconds,
      isAsync,
      statusMessage: hook.statusMessage ?? null,
      file: source.file,
      origin: source.origin,
      pluginId: source.plugin?.id ?? null,
      hash,
      scripts: scriptsOf(hook, config),
      trust: (await trustOf(hook, config, layers)).status,
    };
  });
  return Promise.all(described);
}

export async function trustHooks(
  hooks: readonly Hook[],
  keys: readonly string[],
  config: Config,
): Promise<void> {
  const edits = keys.map((key) => {
    const hook = hooks.find((each) => each.key === key);
    if (!hook) throw new TiroError(`No hook has the key ${key}.`);
    return editsToTrust(hook, config);
  });
  await writeSettings(config.homes, (await Promise.all(edits)).flat());
}
