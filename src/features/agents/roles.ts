// Roles: the files in a home's `agents` folder, and the `[agents.NAME]` tables, which lie over them.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as v from "valibot";
import { describeError, TiroError } from "../../base/errors.ts";
import type { Config, Layer } from "../../config/config.ts";
import { resolveUserPath } from "../../config/homes.ts";
import { mergeLayers, originOf, readLayer, type Warn } from "../../config/layer.ts";
import { filledText, listOf, readSettings, table, text } from "../../config/schema.ts";
import { isTable, type Table } from "../../config/toml.ts";

export interface Role {
  readonly name: string;
  readonly description: string;
  readonly nicknames: readonly string[] | undefined;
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
  const folders = [config.homes.codex, config.homes.tiro].map((home) => join(home, "agents"));
  const attempt = <Found>(read: () => Found[]): Found[] => {
    try {
      return read();
    } catch (error) {
      warn(`An agent role is left out. ${describeError(error)}`);
      return [];
    }
  };
  const roles = [
    ...folders
      .flatMap((folder) => attempt(() => filesIn(folder)))
      .flatMap((file) => attempt(() => [roleInFile(file, config)])),
    ...declared.flatMap(([name]) => attempt(() => [declaredRole(name, config)])),
  ];
  return [...new Map(roles.map((role) => [role.name, role])).values()];
}

function filesIn(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder).sort() : [];
  return names.filter((name) => name.endsWith(".toml")).map((name) => join(folder, name));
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
    settings: fromFile?.settings ?? {},
  };
}
