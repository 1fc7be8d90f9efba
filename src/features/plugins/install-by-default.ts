// `INSTALLED_BY_DEFAULT`. Adding a marketplace is no consent to run its programs, or to fetch from another place.
import { describeError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import { loadConfig } from "../../config/load-config.ts";
import { installCopy, saveEnabled } from "./install.ts";
import { type Known, listKnown } from "./listing.ts";
import { openPlugin } from "./open-plugin.ts";
import { configuredNames, type PluginId } from "./settings.ts";
import { findCopy } from "./store.ts";

/** For a marketplace that has just been added. Says what came of each such plugin. */
export async function installDefaults(marketplace: string, before: Config): Promise<string[]> {
  const config = loadConfig(before.options);
  const chosen = configuredNames(config, "plugins");
  const notes: string[] = [];
  for (const known of listKnown(config).known) {
    const { id, installPolicy } = known.info;
    if (
      known.info.marketplace !== marketplace ||
      installPolicy !== "INSTALLED_BY_DEFAULT" ||
      chosen.includes(id)
    )
      continue;
    const said = await installOne(known, config).catch((error: unknown) => [
      `${id} was not installed. ${describeError(error)}`,
    ]);
    notes.push(...said);
  }
  return notes;
}

async function installOne({ info, offer }: Known, config: Config): Promise<string[]> {
  if (offer?.source.type !== "local")
    return [
      `It recommends ${info.id}, which comes from elsewhere. To install it, run: tiro plugin add ${info.id}`,
    ];
  const warnings: string[] = [];
  await installCopy(info, offer, null, config, (message) => warnings.push(message));
  const isOn = !hasServers(info, config);
  await saveEnabled(config, info, isOn);
  return [
    isOn ? `Installed ${info.id}, as it asks.` : `Installed ${info.id}, and left it off. ${offAdvice(info)}`,
    ...warnings,
  ];
}

/** Its hooks need no such care, since they wait for trust. */
export function hasServers(id: PluginId, config: Config): boolean {
  const copy = findCopy(config.homes, id);
  return copy !== undefined && Object.keys(openPlugin(id, copy, config, () => {}).mcpServers).length > 0;
}

export function offAdvice({ id }: PluginId): string {
  return `Its MCP servers would run outside the sandbox. To turn it on, run: tiro plugin enable ${id}`;
}
