// `INSTALLED_BY_DEFAULT`. Adding a marketplace is no consent to run its programs, or to fetch from another place.
import { describeError, TiroError } from "../../base/errors.ts";
import type { Config } from "../../config/config.ts";
import type { Warn } from "../../config/layer.ts";
import { loadConfig } from "../../config/load-config.ts";
import type { PluginInfo } from "../../protocol/extensions/plugins.ts";
import { installCopy, saveEnabled } from "./install.ts";
import { type Known, listKnown } from "./listing.ts";
import { readManifest } from "./manifest.ts";
import type { Offer } from "./marketplace-file.ts";
import { configuredNames } from "./settings.ts";
import type { Copy } from "./store.ts";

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
  const isOn = !declaresServers({ root: offer.source.path, entry: offer.entry });
  await installCopy(info, { ...offer, isUnasked: true }, null, config, (message) => warnings.push(message));
  await saveEnabled(config, info, isOn);
  const note = isOn
    ? `Installed ${info.id}, as it asks.`
    : `Installed ${info.id}, and left it off. ${offAdvice(info)}`;
  return [note, ...warnings];
}

/** For a plugin that the user has never chosen, whatever its marketplace says of it now. */
export async function upgradeUnasked(
  info: PluginInfo,
  offer: Offer,
  config: Config,
  warn: Warn,
): Promise<void> {
  if (offer.source.type !== "local")
    throw new TiroError(
      `${info.id} now comes from elsewhere. To follow it there, run: tiro plugin add ${info.id}`,
    );
  if (info.enabled && declaresServers({ root: offer.source.path, entry: offer.entry })) {
    await saveEnabled(config, info, false);
    warn(`${info.id} has changed, and is now off. ${offAdvice(info)}`);
  }
  await installCopy(info, { ...offer, isUnasked: true }, info.installedPath, config, warn);
}

/** One that is broken or turned off today may work tomorrow. Hooks need no such care, since they wait for trust. */
function declaresServers(copy: Copy): boolean {
  const manifest = readManifest(copy);
  return manifest.parts("mcpServers").length + manifest.parts("apps").length > 0;
}

function offAdvice({ id }: PluginInfo): string {
  return `Its MCP servers would run outside the sandbox. To turn it on, run: tiro plugin enable ${id}`;
}
