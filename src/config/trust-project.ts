import { stringify } from "smol-toml";
import { homeWriteError, writePrivateFile } from "../base/private-files.ts";
import type { ConfigOptions, Homes } from "./config.ts";
import { CONFIRMATIONS_VERSION, confirmationsFile, readConfirmations } from "./confirmations.ts";
import { locateProject } from "./project.ts";
import { findProjectFolders } from "./project-folders.ts";
import { readProjectLayers } from "./project-layers.ts";
import { listRuleFiles } from "./rule-files.ts";
import { readUserFile } from "./toml.ts";
import { readUserLayers, type UserLayers } from "./user-layers.ts";
import { writeSettings } from "./write-settings.ts";

/**
 * Saves the project as trusted, and confirms the config and rule files between its root and the working folder
 * as they are now. A project that is marked untrusted stays so.
 */
export async function trustProject(options: ConfigOptions): Promise<void> {
  // A run that ignores the user's config must still not overrule the distrust recorded there.
  const withUserConfig = { ...options, ignoreUserConfig: false };
  const user = readUserLayers(withUserConfig);
  const { project, trustOf } = locateProject(user);
  if (project.trust === "untrusted") return;

  if (trustOf(project.root)?.level !== "untrusted") await saveTrust(project.root, user.homes);
  confirmNestedFiles(readUserLayers(withUserConfig));
}

async function saveTrust(root: string, homes: Homes): Promise<void> {
  await writeSettings(homes, [{ path: ["projects", root, "trust_level"], value: "trusted" }]);
}

function confirmNestedFiles(user: UserLayers): void {
  const located = locateProject(user);
  const folders = findProjectFolders(user, located);
  const { layers } = readProjectLayers(user, located.project.root, folders);
  const files = layers
    .filter((layer) => Object.keys(layer.toConfirm).length > 0)
    .map((layer) => [layer.source, layer.toConfirm]);
  const rules = folders
    .filter(({ isNested, distrust }) => isNested && distrust === undefined)
    .flatMap(({ path }) => listRuleFiles(path, () => {}))
    .map((file) => [file, readUserFile(file)]);
  if (files.length === 0 && rules.length === 0) return;

  const earlier = readConfirmations(user.homes);
  const record = {
    version: CONFIRMATIONS_VERSION,
    files: { ...earlier.files, ...Object.fromEntries(files) },
    rules: { ...earlier.rules, ...Object.fromEntries(rules) },
  };
  save(confirmationsFile(user.homes), stringify(record));
}

function save(file: string, text: string): void {
  try {
    writePrivateFile(file, text);
  } catch (error) {
    throw homeWriteError(file, error);
  }
}
