import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { ancestors, isInside } from "../../base/paths.ts";
import type { Commons } from "./commons.ts";

export interface Installation {
  /** The folder of the running bundle. */
  readonly distFolder: string;
  /** The helpers that run beside it. Without this, each environment has its own. */
  readonly commons?: Commons;
}

/** Where Node would find a package that the bundle asks for. */
function findPackage({ distFolder }: Installation, name: string): string | undefined {
  return ancestors(distFolder)
    .map((folder) => join(folder, "node_modules", name))
    .find(existsSync);
}

/** What Tiro loads or runs later on. A sandboxed command that could write there would run outside. */
export function ownCode(installation: Installation, cwd: string): string[] {
  const packageRoot = dirname(installation.distFolder);
  // Someone who works on Tiro with Tiro needs the source to stay writable.
  const own = isInside(cwd, packageRoot) ? installation.distFolder : packageRoot;
  // The terminal and image packages, which are loaded from outside the bundle.
  const packages = ["@lydell", "@silvia-odwyer"].flatMap((scope) => findPackage(installation, scope) ?? []);
  return [own, ...nodeItself(), ...bundledProgramFolders(installation), ...packages];
}

/** Most of a Node from conda or a Linux distribution lies in shared libraries. */
function nodeItself(): string[] {
  const isShared = Reflect.get(process.config.variables, "node_shared") === true;
  return [process.execPath, ...(isShared ? [join(process.execPath, "../../lib")] : [])];
}

/** The folders that put `apply_patch` and `rg` on a command's PATH. */
export function bundledProgramFolders(installation: Installation): string[] {
  const ripgrep = findPackage(installation, `@vscode/ripgrep-${process.platform}-${process.arch}`);
  return [join(installation.distFolder, "bin"), ...(ripgrep ? [join(ripgrep, "bin")] : [])];
}
