// Every place that hooks come from, in the order in which they count.
import { join } from "node:path";
import { describeError } from "../../base/errors.ts";
import type { Config, Layer } from "../../config/config.ts";
import { mergeLayers, type Warn } from "../../config/layer.ts";
import { locateProject } from "../../config/project.ts";
import { findProjectFolders } from "../../config/project-folders.ts";
import { readRequirements } from "../../config/requirements.ts";
import { readUserFile, valueAt } from "../../config/toml.ts";
import { readUserLayers } from "../../config/user-layers.ts";
import type { Plugin } from "../../engine/plugin.ts";
import type { HookOrigin } from "../../protocol/hook-runs.ts";
import { type Hook, type HookSource, hooksOf } from "./hook.ts";

const ORIGINS: Readonly<Record<Layer["kind"], HookOrigin>> = {
  system: "system",
  managed: "system",
  required: "system",
  user: "user",
  profile: "user",
  project: "project",
  commandLine: "sessionFlags",
};

export function findHooks(config: Config, plugins: readonly Plugin[], warn: Warn): Hook[] {
  const user = readUserLayers(config.options);
  const required = readRequirements(user, () => {}).map(({ layer }) => layer);
  const homes = config.options.ignoreUserConfig ? [] : new Set([config.homes.codex, config.homes.tiro]);
  const projectFolders = findProjectFolders(user, locateProject(user)).flatMap(({ path, distrust }) => {
    const file = join(path, "hooks.json");
    if (distrust !== undefined && fileSource(path, "project", () => {}).length > 0)
      warn(`${file} is not loaded, because ${distrust}`);
    return distrust === undefined ? [path] : [];
  });

  const sources = [
    ...user.systemFolders.flatMap((folder) => fileSource(folder, "system", warn)),
    ...[...homes].flatMap((folder) => fileSource(folder, "user", warn)),
    ...projectFolders.flatMap((folder) => fileSource(folder, "project", warn)),
    ...[...config.layers, ...required].flatMap(layerSource),
    ...plugins.flatMap(pluginSources),
  ];
  if (!isSwitchedOn(config)) return sources.filter(isManaged).flatMap((source) => hooksOf(source, warn));

  const restricting = required.find(({ table }) => table.allow_managed_hooks_only === true);
  return sources.flatMap((source) => {
    const hooks = hooksOf(source, warn);
    if (!restricting || isManaged(source) || hooks.length === 0) return hooks;
    warn(`The hooks of ${source.file} are skipped: ${restricting.source} allows managed hooks only.`);
    return [];
  });
}

export function isManaged({ origin }: HookSource): boolean {
  return origin === "system";
}

function isSwitchedOn({ layers }: Config): boolean {
  const settings = mergeLayers(layers);
  return (
    (valueAt(settings, ["features", "hooks"]) ?? valueAt(settings, ["features", "codex_hooks"])) !== false
  );
}

function fileSource(folder: string, origin: HookOrigin, warn: Warn): HookSource[] {
  const file = join(folder, "hooks.json");
  try {
    const text = readUserFile(file);
    return text?.trim() ? [{ file, name: file, origin, events: valueAt(JSON.parse(text), ["hooks"]) }] : [];
  } catch (error) {
    warn(`${file} is skipped: ${describeError(error)}.`);
    return [];
  }
}

function layerSource({ kind, source, table }: Layer): HookSource[] {
  return table.hooks === undefined
    ? []
    : [{ file: source, name: source, origin: ORIGINS[kind], events: table.hooks }];
}

function pluginSources(plugin: Plugin): HookSource[] {
  return plugin.hooks.map(({ file, events }) => {
    return { file: join(plugin.root, file), name: `${plugin.id}:${file}`, origin: "plugin", plugin, events };
  });
}
