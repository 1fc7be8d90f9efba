// Roles: the files in the `agents` folders of the homes and the project, and the `[agents.NAME]` tables, which lie over them.
import { basename, dirname } from "node:path";
import * as v from "valibot";
import { describeError, TiroError } from "../../base/errors.ts";
import type { Config, Layer } from "../../config/config.ts";
import { resolveUserPath } from "../../config/homes.ts";
import { mergeLayers, originOf, readLayer, type Warn } from "../../config/layer.ts";
import { filledText, listOf, readSettings, table, text } from "../../config/schema.ts";
import { isTable, type Table } from "../../config/toml.ts";
import { filesIn, roleFolders } from "./role-folders.ts";

export interface Role {
  readonly name: string;
  readonly description: string;
  readonly nicknames: readonly string[] | undefined;
  readonly file: string | undefined;
  /** Keys of config.toml. */
  readonly settings: Table;
}

const roleSchema = table(() => ({
  name: filledText,
  description: text,
  config_file: filledText,
  nickname_candidates: listOf(v.pipe(text, v.regex(/^[\w -]{1,40}$/, "a list of short, plain names"))),
}));

/** A broken role is left out with a warning, so that it stops no work that does not need it. */
export function readRoles(config: Config, warn: Warn): Role[] {
  const { agents } = mergeLayers(config.layers);
  const declared = Object.entries(isTable(agents) ? agents : {}).filter(([, value]) => isTable(value));
  const attempt = <Found>(read: () => Found[]): Found[] => {
    try {
      return read();
    } catch (error) {
      warn(`An agent role is left out. ${describeError(error)}`);
      return [];
    }
  };
  const fromTables = declared.flatMap(([name]) => attempt(() => [declaredRole(name, config)]));
  const files = roleFolders(config, warn)
    .flatMap((folder) => attempt(() => filesIn(folder)))
    .filter(({ path, isTopOfHome }) => isTopOfHome || !fromTables.some(({ file }) => file === path));

  const roles = new Map<string, Role>();
  for (const file of files) {
    for (const role of attempt(() => [roleInFile(file.path, config)]))
      roles.set(role.name, file.isProjects ? withinBounds(role, roles.get(role.name)) : role);
  }
  for (const role of fromTables) roles.set(role.name, role);
  return [...roles.values()];
}

/** The agent may have written a project's role, so it cannot lift a restriction. */
function withinBounds(role: Role, replaced: Role | undefined): Role {
  const isReadOnly = replaced?.settings.sandbox_mode === "read-only";
  return isReadOnly ? { ...role, settings: { ...role.settings, sandbox_mode: "read-only" } } : role;
}

function roleInFile(file: string, { options }: Config): Role {
  const layer: Layer | undefined = readLayer("user", file, options.env);
  if (!layer) throw new TiroError(`There is no file ${file}. Check the role's config_file.`);
  const own = readSettings(roleSchema, [layer]);
  const { name, description, nickname_candidates, ...settings } = layer.table;
  return {
    name: own.name ?? basename(file, ".toml"),
    description: own.description ?? "",
    nicknames: own.nickname_candidates,
    file,
    settings,
  };
}

function declaredRole(name: string, config: Config): Role {
  const schema = table(() => ({ agents: table(() => ({ [name]: roleSchema })) }));
  const own = readSettings(schema, config.layers).agents?.[name] ?? {};
  const origin = originOf(config.layers, ["agents", name, "config_file"]);
  const base = origin?.text === undefined ? config.cwd : dirname(origin.source);
  const file = own.config_file && resolveUserPath(own.config_file, base, config.options.env);
  const fromFile = file ? roleInFile(file, config) : undefined;
  return {
    name,
    description: own.description ?? fromFile?.description ?? "",
    nicknames: own.nickname_candidates ?? fromFile?.nicknames,
    file,
    settings: fromFile?.settings ?? {},
  };
}
