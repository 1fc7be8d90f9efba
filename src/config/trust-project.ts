import { join } from "node:path";
import { stringify } from "smol-toml";
import type { ConfigOptions, Homes } from "./config.ts";
import { CONFIRMATIONS_VERSION, confirmationsFile, readConfirmations } from "./confirmations.ts";
import { setTomlValue } from "./edit-toml.ts";
import { CONFIG_FILE } from "./homes.ts";
import { writePrivateFile } from "./private-file.ts";
import { locateProject } from "./project.ts";
import { readProjectLayers } from "./project-layers.ts";
import { readUserFile } from "./toml.ts";
import { readUserLayers, type UserLayers } from "./user-layers.ts";

/**
 * Saves the project as trusted, and confirms the config files between its root and the working folder
 * as they are now. A project that is marked untrusted stays so.
 */
export async function trustProject(options: ConfigOptions): Promise<void> {
  // A run that ignores the user's config must still not overrule the distrust recorded there.
  const withUserConfig = { ...options, ignoreUserConfig: false };
  const user = readUserLayers(withUserConfig);
  const { project, trustOf } = locateProject(user);
  if (project.trust === "untrusted") return;

  if (trustOf(project.root)?.level !== "untrusted") await saveTrust(project.root, user.homes);
  await confirmNestedLayers(readUserLayers(withUserConfig));
}

async function saveTrust(root: string, homes: Homes): Promise<void> {
  const file = join(homes.tiro, CONFIG_FILE);
  const text = readUserFile(file) ?? "";
  const edited = await setTomlValue(text, file, ["projects", root, "trust_level"], "trusted");
  if (edited !== text) await writePrivateFile(file, edited);
}

async function confirmNestedLayers(user: UserLayers): Promise<void> {
  const { layers } = readProjectLayers(user, locateProject(user));
  const current = layers
    .filter((layer) => Object.keys(layer.toConfirm).length > 0)
    .map((layer) => [layer.source, layer.toConfirm]);
  if (current.length === 0) return;

  const files = { ...readConfirmations(user.homes), ...Object.fromEntries(current) };
  await writePrivateFile(confirmationsFile(user.homes), stringify({ version: CONFIRMATIONS_VERSION, files }));
}
