// A folder of small text files, held in memory.
import { lstatSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { makePrivateFolder, PRIVATE_FILE } from "../../base/private-files.ts";
import { namesIn } from "../../store/rollout-files.ts";

const MAX_FILE_BYTES = 1024 * 1024;

/** Texts by their paths, which are relative and use `/`. */
export type Tree = ReadonlyMap<string, string>;

export interface ReadTree {
  readonly files: Tree;
  /** What was not read: links, devices and files that are too large. */
  readonly refused: readonly string[];
}

/** Follows no link, and passes over hidden names. A folder that is missing is empty. */
export function readTree(root: string): ReadTree {
  const files = new Map<string, string>();
  const refused: string[] = [];
  const visit = (prefix: string): void => {
    for (const name of namesIn(join(root, prefix)).sort()) {
      const path = prefix + name;
      const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
      if (!stats || (name.startsWith(".") && !stats.isSymbolicLink())) continue;
      if (stats.isDirectory()) visit(`${path}/`);
      else if (!stats.isFile() || stats.size > MAX_FILE_BYTES) refused.push(path);
      else files.set(path, readFileSync(join(root, path), "utf8"));
    }
  };
  visit("");
  return { files, refused };
}

export function writeTree(root: string, files: Tree): void {
  makePrivateFolder(root);
  for (const [path, text] of files) {
    makePrivateFolder(dirname(join(root, path)));
    writeFileSync(join(root, path), text, { mode: PRIVATE_FILE, flush: true });
  }
}

export function pick(files: Tree, isWanted: (path: string) => boolean): Tree {
  return new Map([...files].filter(([path]) => isWanted(path)));
}
