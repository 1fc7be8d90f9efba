// How much an installation takes on disk: the agent's package, and those that it brings along on this platform.
import fs from "node:fs";
import { dirname, join } from "node:path";

const ALWAYS_PACKED = ["package.json", "README.md", "LICENSE"];

function bytesOf(path) {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return fs.readdirSync(path).reduce((sum, name) => sum + bytesOf(join(path, name)), 0);
}

/** The nearest folder at or above `folder` that holds `name`. */
function folderWith(name, folder) {
  if (fs.existsSync(join(folder, name))) return folder;
  return dirname(folder) === folder ? undefined : folderWith(name, dirname(folder));
}

const manifestOf = (folder) => JSON.parse(fs.readFileSync(join(folder, "package.json"), "utf8"));

/** Those for other platforms are not installed. */
function dependenciesOf(folder) {
  const { dependencies, optionalDependencies } = manifestOf(folder);
  return Object.keys({ ...dependencies, ...optionalDependencies }).flatMap((name) => {
    const holder = folderWith(join("node_modules", name), folder);
    return holder ? [join(holder, "node_modules", name)] : [];
  });
}

export async function installedSize({ agent }) {
  const root = folderWith("package.json", dirname(fs.realpathSync(agent)));
  if (!root) throw new Error(`${agent} is in no npm package`);
  const dependencies = new Set(dependenciesOf(root));
  for (const folder of dependencies) for (const found of dependenciesOf(folder)) dependencies.add(found);

  const packed = [...manifestOf(root).files, ...ALWAYS_PACKED].map((name) => join(root, name));
  const bytes = [...packed, ...dependencies].reduce((sum, path) => sum + bytesOf(path), 0);
  return [{ name: "installed size", unit: "MB", value: bytes / 2 ** 20, target: 0.06 }];
}
