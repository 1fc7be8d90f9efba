// The layers that the user and the machine's owner control. They decide whether a project's layers count.
import { join, resolve } from "node:path";
import { TiroError } from "../base/errors.ts";
import { realPath } from "../base/paths.ts";
import { commandLineLayers } from "./command-line.ts";
import type { ConfigOptions, Homes, ProcessEnv } from "./config.ts";
import { CONFIG_FILE, findHomes, isFolder } from "./homes.ts";
import { type Layer, readLayer } from "./layer.ts";
import { readSettings } from "./schema.ts";
import { profileSchema } from "./settings.ts";
import { isTable, valueAt } from "./toml.ts";

export interface UserLayers {
  readonly homes: Homes;
  readonly cwd: string;
  readonly env: ProcessEnv;
  readonly systemFolders: readonly string[];
  /** Lowest first. A project's layers go between these and `above`. */
  readonly below: readonly Layer[];
  readonly above: readonly Layer[];
  readonly warnings: readonly string[];
}

export function readUserLayers(options: ConfigOptions): UserLayers {
  const { env, systemFolder = "/etc" } = options;
  const cwd = workingFolder(options.cwd);
  const homes = findHomes(env);
  const homeFolders = [...new Set([homes.codex, homes.tiro])];
  const systemFolders = [join(systemFolder, "codex"), join(systemFolder, "tiro")];
  const read = (kind: Layer["kind"], folders: readonly string[], name: string): Layer[] =>
    folders.flatMap((folder) => readLayer(kind, join(folder, name), env) ?? []);

  const base = [
    ...defaultsLayer(options),
    ...read("system", systemFolders, CONFIG_FILE),
    ...(options.ignoreUserConfig ? [] : read("user", homeFolders, CONFIG_FILE)),
  ];
  const above = [
    ...commandLineLayers(options, cwd),
    ...read("managed", systemFolders, "managed_config.toml"),
  ];

  const places = { homes, cwd, env, systemFolders };
  const naming = [...base, ...above].filter(({ table }) => "profile" in table);
  const name =
    options.profile ?? (naming.length > 0 ? readSettings(profileSchema, naming).profile : undefined);
  if (name === undefined) return { ...places, below: base, above, warnings: [] };

  const fileName = profileFileName(name);
  const profile = [...inlineProfiles(name, [...base, ...above]), ...read("profile", homeFolders, fileName)];
  const notFound = `There is no profile named "${name}". Check the name, or create ${join(homes.tiro, fileName)}.`;
  return { ...places, below: [...base, ...profile], above, warnings: profile.length ? [] : [notFound] };
}

function defaultsLayer({ featureDefaults: features = {} }: ConfigOptions): Layer[] {
  if (Object.keys(features).length === 0) return [];
  return [{ kind: "commandLine", source: "the client's switches", table: { features } }];
}

function workingFolder(given: string): string {
  const cwd = realPath(resolve(given));
  if (isFolder(cwd)) return cwd;
  throw new TiroError(
    `Cannot work in ${resolve(given)}: there is no such folder. Check the path, or create it.`,
  );
}

function profileFileName(name: string): string {
  if (/^[^/\\\0]+$/.test(name)) return `${name}.${CONFIG_FILE}`;
  throw new TiroError(`${JSON.stringify(name)} is not a profile name. Give a plain name, such as "work".`);
}

function inlineProfiles(name: string, layers: readonly Layer[]): Layer[] {
  const prefix = ["profiles", name];
  return layers.flatMap((layer) => {
    const table = valueAt(layer.table, prefix);
    return isTable(table) ? [{ ...layer, kind: "profile" as const, prefix, table }] : [];
  });
}
