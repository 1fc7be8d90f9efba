// Installs and removes plugins in Tiro's home.
import { readdir, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { TiroError } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import { isInside, realPath } from "../../base/paths.ts";
import { makePrivateFolder } from "../../base/private-files.ts";
import type { Config } from "../../config/config.ts";
import { CONFIG_FILE, isFolder } from "../../config/homes.ts";
import type { Warn } from "../../config/layer.ts";
import { valueAt } from "../../config/toml.ts";
import { writeSettings } from "../../config/write-settings.ts";
import { within } from "./files.ts";
import { withCheckout } from "./git.ts";
import { readManifest } from "./manifest.ts";
import type { Offer } from "./marketplace-file.ts";
import { withPackage } from "./npm.ts";
import type { PluginId } from "./settings.ts";
import { type Copy, dataFolder, findCodexCopy, recordCopy, storeFolder } from "./store.ts";
import { copyTree } from "./tree.ts";

/** A copy this young may be one that another process is about to record. */
const UNFINISHED_FOR_MS = 60 * 60_000;

/** Until the new copy is whole and its manifest is sound, the former one stays in use. */
export async function installCopy(
  id: PluginId,
  offer: Offer & Pick<Copy, "isUnasked">,
  former: string | null,
  config: Config,
  warn: Warn,
): Promise<void> {
  const { source, entry, installPolicy, isUnasked } = offer;
  if (installPolicy === "NOT_AVAILABLE")
    throw new TiroError(`Its marketplace marks ${id.id} as not available.`);
  const store = realPath(storeFolder(config.homes, id));
  const root = join(store, `copy-${randomHex(8)}`);
  const copyFrom = async (origin: string): Promise<void> => {
    checkOrigin(origin, id, config);
    readManifest({ root: origin, entry });
    await copyTree(origin, root, warn);
  };

  try {
    if (source.type === "local") await copyFrom(source.path);
    else if (source.type === "npm") await withPackage(source, config, copyFrom);
    else await withCheckout(source, config, (checkout) => copyFrom(within(checkout, source.path ?? ".")));
    makePrivateFolder(dataFolder(config.homes, id));
    recordCopy(config.homes, id, { root, entry, isUnasked });
  } catch (error) {
    await rm(root, { recursive: true, force: true });
    throw error;
  }
  await removeOldCopies(store, root, former);
}

function checkOrigin(origin: string, { id }: PluginId, { homes }: Config): void {
  if (!isFolder(origin))
    throw new TiroError(`The source of ${id} is not a folder: ${origin}. Tell its marketplace's owner.`);
  const [tiro, codex] = [realPath(homes.tiro), realPath(homes.codex)];
  // Sandboxed commands can read the copy.
  if (isInside(tiro, origin) || isInside(codex, origin))
    throw new TiroError(
      `${origin} holds your keys and threads, so it cannot be a plugin. Give ${id} a folder of its own.`,
    );
}

async function removeOldCopies(store: string, current: string, former: string | null): Promise<void> {
  const copies = (await readdir(store))
    .filter((name) => name.startsWith("copy-"))
    .map((name) => join(store, name));
  for (const copy of copies.filter((path) => path !== current)) {
    const isOld = copy === former || Date.now() - (await stat(copy)).mtimeMs > UNFINISHED_FOR_MS;
    if (isOld) await rm(copy, { recursive: true, force: true });
  }
}

export async function saveEnabled({ homes }: Config, { id }: PluginId, enabled: boolean): Promise<void> {
  await writeSettings(homes, [{ path: ["plugins", id, "enabled"], value: enabled }]);
}

/** Returns the copy that stays in Codex's home, if there is one. The plugin's data stays too. */
export async function uninstall(id: PluginId, config: Config): Promise<string | null> {
  const { homes, layers } = config;
  const path = ["plugins", id.id];
  const ownFile = join(homes.tiro, CONFIG_FILE);
  const isSetElsewhere = layers.some(
    ({ source, table }) => source !== ownFile && valueAt(table, path) !== undefined,
  );
  if (isSetElsewhere) await saveEnabled(config, id, false);
  else await writeSettings(homes, [{ path, value: null }]);
  await rm(storeFolder(homes, id), { recursive: true, force: true });
  return findCodexCopy(homes, id)?.root ?? null;
}
