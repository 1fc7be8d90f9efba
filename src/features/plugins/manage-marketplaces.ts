// Adds, removes and upgrades marketplaces.
import { rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { describeError, TiroError } from "../../base/errors.ts";
import { realPath } from "../../base/paths.ts";
import type { Config } from "../../config/config.ts";
import { CONFIG_FILE, isFolder, resolveUserPath } from "../../config/homes.ts";
import { locateKey, type Warn } from "../../config/layer.ts";
import { valueAt } from "../../config/toml.ts";
import { writeSettings } from "../../config/write-settings.ts";
import type { MarketplaceUpgrade, PluginRequests } from "../../protocol/extensions/plugins.ts";
import { checkAllowed } from "./allowed-sources.ts";
import { gitUrl, withCheckout } from "./git.ts";
import { installCopy } from "./install.ts";
import { installDefaults, upgradeUnasked } from "./install-by-default.ts";
import { type Known, listKnown } from "./listing.ts";
import { MARKETPLACE_FILES, readMarketplace } from "./marketplace-file.ts";
import { cloneFolder, readAdded } from "./marketplaces.ts";
import { configuredNames, type MarketplaceSettings, marketplaceSettings } from "./settings.ts";

type Adding = PluginRequests["addMarketplace"];
/** `URL#REF`, or `OWNER/REPO@REF`. */
const WITH_REF = /^(.+)#(.+)$|^([\w.-]+\/[\w.-]+)@(.+)$/;

export async function addMarketplace(params: Adding["params"], config: Config): Promise<Adding["result"]> {
  const settings = settingsFor(params, config);
  checkAllowed(config, settings);

  async function add(folder: string): Promise<Adding["result"]> {
    const { name } = readMarketplace(folder);
    const existing = marketplaceSettings(config, name);
    if (existing && (existing.source !== settings.source || existing.ref !== settings.ref))
      throw new TiroError(
        `A marketplace named ${name} comes from ${existing.source}. Remove that one first.`,
      );
    const installedRoot = settings.source_type === "git" ? await keepClone(folder, name, config) : folder;
    if (!existing) await writeSettings(config.homes, [{ path: ["marketplaces", name], value: settings }]);
    const notes = existing ? [] : await installDefaults(name, config);
    return {
      marketplaceName: name,
      installedRoot,
      alreadyAdded: existing !== undefined,
      ...(notes.length > 0 && { notes }),
    };
  }
  return settings.source_type === "git" ? withClone(settings, config, add) : add(settings.source);
}

function settingsFor(
  { source, ref, sparsePaths = [] }: Adding["params"],
  config: Config,
): MarketplaceSettings & { source: string } {
  const folder = resolveUserPath(source, config.cwd, config.options.env);
  if (isFolder(folder)) {
    if (ref === undefined && sparsePaths.length === 0)
      return { source_type: "local", source: realPath(folder) };
    throw new TiroError(`--ref and --sparse are for git. To use them on this folder, give file://${folder}`);
  }
  if (/^[./~]/.test(source)) throw new TiroError(`There is no folder ${folder}. Check the path.`);

  const parts = WITH_REF.exec(source);
  const chosenRef = ref ?? parts?.[2] ?? parts?.[4];
  return {
    source_type: "git",
    source: gitUrl(parts?.[1] ?? parts?.[3] ?? source),
    ...(chosenRef !== undefined && { ref: chosenRef }),
    ...(sparsePaths.length > 0 && { sparse_paths: [...sparsePaths] }),
  };
}

function withClone<Result>(
  settings: MarketplaceSettings,
  config: Config,
  use: (folder: string) => Promise<Result>,
): Promise<Result> {
  const { source: url = "", ref, sparse_paths: sparse = [] } = settings;
  const folders = sparse.length > 0 ? [...MARKETPLACE_FILES.map((file) => dirname(file)), ...sparse] : [];
  return withCheckout({ url, ref, folders }, config, use);
}

async function keepClone(checkout: string, name: string, { homes }: Config): Promise<string> {
  const folder = cloneFolder(homes, name);
  const former = `${checkout}-former`;
  if (isFolder(folder)) await rename(folder, former);
  await rename(checkout, folder);
  await rm(former, { recursive: true, force: true });
  return folder;
}

/** The plugins that were installed from it stay. */
export async function removeMarketplace(
  name: string,
  config: Config,
): Promise<PluginRequests["removeMarketplace"]["result"]> {
  checkAdded(name, config);
  const { homes, layers } = config;
  const path = ["marketplaces", name];
  const ownFile = join(homes.tiro, CONFIG_FILE);
  const other = layers.find(({ source, table }) => source !== ownFile && valueAt(table, path) !== undefined);
  if (other)
    throw new TiroError(
      `${locateKey(other, path)} adds ${name}, and Tiro does not change that. Remove it there.`,
    );

  const clone = cloneFolder(homes, name);
  const installedRoot = isFolder(clone) ? clone : null;
  await writeSettings(homes, [{ path, value: null }]);
  await rm(clone, { recursive: true, force: true });
  return { marketplaceName: name, installedRoot };
}

export async function upgradeMarketplaces(
  only: string | undefined,
  config: Config,
): Promise<MarketplaceUpgrade> {
  if (only !== undefined) checkAdded(only, config);
  const isFromGit = (name: string): boolean => marketplaceSettings(config, name)?.source_type === "git";
  const selectedMarketplaces =
    only === undefined ? configuredNames(config, "marketplaces").filter(isFromGit) : [only];

  const upgradedRoots: string[] = [];
  const errors: { marketplaceName: string; message: string }[] = [];
  for (const marketplaceName of selectedMarketplaces) {
    const fail = (error: unknown): void =>
      void errors.push({ marketplaceName, message: describeError(error) });
    try {
      upgradedRoots.push(await refresh(marketplaceName, config));
      await reinstallFrom(marketplaceName, config, fail);
    } catch (error) {
      fail(error);
    }
  }
  return { selectedMarketplaces, upgradedRoots, errors };
}

async function refresh(name: string, config: Config): Promise<string> {
  const settings = marketplaceSettings(config, name);
  if (settings?.source_type !== "git") return readAdded(config, name).root;
  checkAllowed(config, settings);
  // A commit with a broken marketplace.json must not replace a sound one.
  return withClone(settings, config, (folder) => keepClone(readMarketplace(folder).root, name, config));
}

async function reinstallFrom(name: string, config: Config, fail: (error: unknown) => void): Promise<void> {
  for (const known of listKnown(config).known) {
    if (known.info.marketplace === name) await reinstall(known, config, fail).catch(fail);
  }
}

async function reinstall({ info, offer, copy }: Known, config: Config, warn: Warn): Promise<void> {
  if (!info.installedPath || !offer) return;
  if (copy?.isUnasked) await upgradeUnasked(info, offer, config, warn);
  else await installCopy(info, offer, info.installedPath, config, warn);
}

function checkAdded(name: string, config: Config): void {
  if (!configuredNames(config, "marketplaces").includes(name))
    throw new TiroError(
      `No marketplace named ${name} was added. \`tiro plugin marketplace list\` shows them.`,
    );
}
