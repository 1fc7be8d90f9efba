// Whether a hook is what the user once agreed to.
import { constants, readFileSync, statSync } from "node:fs";
import { basename, relative, resolve } from "node:path";
import type { Config } from "../../config/config.ts";
import { mergeLayers } from "../../config/layer.ts";
import { isTable, valueAt } from "../../config/toml.ts";
import type { HookInfo } from "../../protocol/extensions/hooks.ts";
import type { SettingEdit } from "../../protocol/setup.ts";
import { isManaged } from "./find-hooks.ts";
import { type Hook, sha256 } from "./hook.ts";
import { hookVariables } from "./run-hook.ts";
import { exposedScripts } from "./scripts.ts";

const MAX_SCRIPT_BYTES = 256 * 1024 * 1024;

export interface Trust {
  readonly status: HookInfo["trust"];
  /** Why it does not run, if it does not. */
  readonly obstacle?: string;
  /** The user trusted it with its scripts, so it may be the agent that has put it out of action. */
  readonly hasLapsed?: boolean;
}

export function scriptsOf(hook: Hook, config: Config, root = config): string[] {
  return exposedScripts(hook.command, config, hookVariables(hook, config), root);
}

/** `layers` may be newer than the config's. `root` is the config that a sub-agent's was made from. */
export async function trustOf(
  hook: Hook,
  config: Config,
  layers = config.layers,
  root = config,
): Promise<Trust> {
  if (isManaged(hook.source)) return { status: "managed" };
  const state = stateOf(hook, layers);
  const stored = (key: string): unknown => valueAt(state, [key]);
  if (stored("enabled") === false) return { status: "disabled" };
  const flags = mergeLayers(layers.filter(({ kind }) => kind === "commandLine"));
  if (valueAt(flags, ["hooks", "bypass_trust"]) === true) return { status: "trusted" };

  const hash = stored("trusted_hash");
  if (hash === undefined) return { status: "untrusted", obstacle: "it is not trusted" };
  if (!hasHash(hook, hash)) return modified("it has changed since it was trusted");
  const contents = stored("trusted_contents");
  // A plugin that can no longer be read whole is not the one that was trusted.
  if (contents !== undefined && contents !== (await hook.source.plugin?.fingerprint().catch(() => undefined)))
    return modified("its plugin has changed since it was trusted");
  const scripts = stored("trusted_scripts");
  const hashes = isTable(scripts) ? scripts : {};
  const changed = scriptsOf(hook, config, root).find(
    (path) => !isTrustedScript(path, resolve(root.cwd, relative(config.cwd, path)), hashes),
  );
  if (changed === undefined) return { status: "trusted" };
  const obstacle = `the agent could write ${changed}, and its content is not trusted`;
  return { ...modified(obstacle), hasLapsed: scripts !== undefined };
}

/** Trust in a hook's `command` says nothing of its `commandWindows`, so the first runs until the second has its own. */
export function trustedForm(hook: Hook, layers: Config["layers"]): Hook {
  const { portable } = hook;
  return portable && hasHash(portable, valueAt(stateOf(hook, layers), ["trusted_hash"])) ? portable : hook;
}

/** A project cannot vouch for its own hooks. */
function stateOf({ key }: Hook, layers: Config["layers"]): unknown {
  return valueAt(mergeLayers(layers.filter(({ kind }) => kind !== "project")), ["hooks", "state", key]);
}

function hasHash({ hash, earlierHashes }: Hook, stored: unknown): boolean {
  return [hash, ...earlierHashes].some((each) => each === stored);
}

export async function editsToTrust(hook: Hook, config: Config): Promise<SettingEdit[]> {
  const path = ["hooks", "state", hook.key];
  const contents = await hook.source.plugin?.fingerprint();
  return [
    { path: [...path, "trusted_hash"], value: hook.hash },
    ...(contents === undefined ? [] : [{ path: [...path, "trusted_contents"], value: contents }]),
    ...scriptsOf(hook, config).map((script) => ({
      path: [...path, "trusted_scripts", script],
      value: hashOfFile(script),
    })),
  ];
}

const ABSENT = "absent";

/** `original` is the file of which one in a sub-agent's worktree is the copy. */
function isTrustedScript(path: string, original: string, hashes: Readonly<Record<string, unknown>>): boolean {
  const hash = hashOfFile(path);
  if (hash === ABSENT) return (hashes[path] ?? hashes[original] ?? ABSENT) === ABSENT;
  // The same script in another checkout needs no trust of its own.
  return Object.entries(hashes).some(
    ([other, trusted]) => trusted === hash && basename(other) === basename(path),
  );
}

function hashOfFile(path: string): string {
  try {
    const stats = statSync(path);
    // `chmod -x` would put a guard out of action just as well as an edit.
    const mark = stats.mode & constants.S_IXUSR ? ", executable" : "";
    if (stats.isFile() && stats.size <= MAX_SCRIPT_BYTES) return sha256(readFileSync(path)) + mark;
    return `unread, changed at ${stats.isDirectory() ? stats.birthtimeMs : stats.ctimeMs}`;
  } catch {
    return ABSENT;
  }
}

function modified(obstacle: string): Trust {
  return { status: "modified", obstacle };
}
