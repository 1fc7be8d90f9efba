// The marketplaces that the user added, and those in the home folder and the project.
import { join } from "node:path";
import { describeError, TiroError } from "../../base/errors.ts";
import type { Config, Homes } from "../../config/config.ts";
import { isFolder, userFolder } from "../../config/homes.ts";
import type { MarketplaceInfo, PluginList } from "../../protocol/extensions/plugins.ts";
import { checkAllowed } from "./allowed-sources.ts";
import { checked, firstExisting, name as nameSchema } from "./files.ts";
import { MARKETPLACE_FILES, type MarketplaceFile, readMarketplace } from "./marketplace-file.ts";
import { configuredNames, marketplaceSettings, settingsFolder } from "./settings.ts";

export type Marketplace = MarketplaceFile & MarketplaceInfo;

export function cloneFolder(homes: Homes, name: string): string {
  return join(
    homes.tiro,
    "marketplaces",
    checked(name, nameSchema, `The marketplace's name ${JSON.stringify(name)}`),
  );
}

export function findMarketplaces(config: Config): {
  marketplaces: Marketplace[];
  problems: PluginList["problems"];
} {
  const marketplaces: Marketplace[] = [];
  const problems: PluginList["problems"][number][] = [];
  function add(label: string, path: string, read: () => Marketplace): void {
    try {
      const found = read();
      // A project cannot pass its plugins off as those of a marketplace that the user added.
      const isTaken = !found.origin && configuredNames(config, "marketplaces").includes(found.name);
      if (isTaken || marketplaces.some(({ name }) => name === found.name)) return;
      marketplaces.push(found);
      problems.push(...found.faults.map((message) => ({ path: found.file, message })));
    } catch (error) {
      problems.push({ path, message: `The marketplace ${label} is left out. ${describeError(error)}` });
    }
  }

  for (const name of configuredNames(config, "marketplaces"))
    add(name, settingsFolder(config, name), () => readAdded(config, name));
  const { project, options } = config;
  const places = new Set([userFolder(options.env), ...(project.trust === "untrusted" ? [] : [project.root])]);
  for (const folder of [...places].filter((place) => firstExisting(place, MARKETPLACE_FILES))) {
    add(`in ${folder}`, folder, () => {
      checkAllowed(config, undefined);
      return { ...readMarketplace(folder), origin: null };
    });
  }
  return { marketplaces, problems };
}

export function readAdded(config: Config, name: string): Marketplace {
  const settings = marketplaceSettings(config, name);
  if (!settings?.source) throw new TiroError("It has no `source`. Remove it, and add it again.");
  const { source, source_type: sourceType = "local" } = settings;
  checkAllowed(config, settings);
  const origin = { sourceType, source };
  if (sourceType === "local") {
    if (!isFolder(source))
      throw new TiroError(`${source} is gone. Run: tiro plugin marketplace remove ${name}`);
    return { ...readMarketplace(source), name, origin };
  }
  const clone = [
    cloneFolder(config.homes, name),
    join(config.homes.codex, ".tmp", "marketplaces", name),
  ].find(isFolder);
  if (!clone) throw new TiroError(`It has not been fetched. Run: tiro plugin marketplace upgrade ${name}`);
  return { ...readMarketplace(clone), name, origin };
}
