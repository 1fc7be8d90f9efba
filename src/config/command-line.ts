// The layers that the command line adds: `-c`, feature switches, and flags that stand for keys.
import { TiroError } from "../base/errors.ts";
import type { ConfigOptions } from "./config.ts";
import { readKeyPath } from "./key-paths.ts";
import { type Layer, resolvePaths } from "./layer.ts";
import { parseToml, type Table, tableOf, tableWith } from "./toml.ts";

/** Lowest first. Their relative paths start from the working folder. */
export function commandLineLayers(options: ConfigOptions, cwd: string): Layer[] {
  const {
    overrides = [],
    enableFeatures = [],
    disableFeatures = [],
    flags = {},
    permissionProfile,
  } = options;
  const layer = (source: string, table: Table): Layer => ({
    kind: "commandLine",
    source,
    table: resolvePaths(table, cwd, options.env),
  });
  return [
    ...overrides.map((override) => layer("-c", parseOverride(override))),
    ...enableFeatures.map((name) => layer("--enable", tableWith(["features", name], true))),
    ...disableFeatures.map((name) => layer("--disable", tableWith(["features", name], false))),
    layer("command line", tableOf(Object.entries(flags).filter(([, value]) => value !== undefined))),
    ...(permissionProfile === undefined ? [] : [layer("-P", { default_permissions: permissionProfile })]),
  ];
}

function parseOverride(override: string): Table {
  const key = readKeyPath(override);
  if (!key?.rest.startsWith("=")) {
    const start = JSON.stringify(override.split("=")[0]);
    throw new TiroError(`-c: cannot read the setting ${start}. Write KEY=VALUE, such as -c model=gpt-5.5.`);
  }
  return tableWith(key.path, parseValue(key.rest.slice(1).trim()));
}

function parseValue(text: string): unknown {
  try {
    const table = parseToml(`value = ${text}`, "-c");
    return Object.keys(table).length === 1 ? table.value : text;
  } catch {
    return text;
  }
}
