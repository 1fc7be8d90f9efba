// `tiro features`. Codex's scripts read what it prints on stdout.
import { FEATURE_DEFAULTS, isFeatureOn, presentFeatureName } from "../../config/features.ts";
import { describeSetting, mergeLayers } from "../../config/layer.ts";
import { isTable, tableWith, valueAt } from "../../config/toml.ts";
import { checkKeys } from "../../config/unknown-keys.ts";
import type { Engine } from "../../engine/engine.ts";
import { printWarning } from "../terminal-text.ts";
import { type Arguments, UsageError } from "./arguments.ts";
import { inColumns } from "./columns.ts";
import { configRequest } from "./config-request.ts";

export async function listFeatures(args: Arguments, engine: Engine): Promise<number> {
  const { layers, warnings } = engine.readConfig(configRequest(args));
  warnings.forEach(printWarning);
  // Codex's second column is a stage of development. Whatever Tiro has released stays.
  const rows = Object.keys(FEATURE_DEFAULTS).map((name) => [name, "stable", `${isFeatureOn(name, layers)}`]);
  process.stdout.write(inColumns(rows));
  return 0;
}

export async function switchFeature(args: Arguments, engine: Engine): Promise<number> {
  const isOn = args.commandPath.at(-1) === "enable";
  const name = featureNamed(args);
  const path = ["features", name];
  const request = configRequest(args);

  // A plain switch would replace a table of the feature's options.
  const usersOwn = engine.readConfig(request).layers.filter(({ kind }) => kind === "user");
  const hasOptions = isTable(valueAt(mergeLayers(usersOwn), path));
  const edit = { path: hasOptions ? [...path, "enabled"] : path, value: isOn };
  await engine.request("writeSettings", { edits: [edit] });
  process.stdout.write(`${isOn ? "Enabled" : "Disabled"} feature \`${name}\` in config.toml.\n`);

  const { layers } = engine.readConfig(request);
  const inForce = isFeatureOn(name, layers);
  if (inForce === undefined) printWarning(`\`${name}\` has no effect in Tiro.`);
  else if (inForce !== isOn) printWarning(`${describeSetting(layers, path)} overrides that.`);
  return 0;
}

function featureNamed({ operands: [given], commandPath }: Arguments): string {
  const command = `tiro ${commandPath.join(" ")}`;
  if (given === undefined) throw new UsageError(`${command} needs a name. \`tiro features list\` has them.`);
  checkKeys([{ kind: "commandLine", source: command, table: tableWith(["features", given], true) }], true);
  return presentFeatureName(given);
}
