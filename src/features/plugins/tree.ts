// Copies and hashes the files of a plugin, without following a link.
import { createHash } from "node:crypto";
import type { Dirent } from "node:fs";
import { chmod, copyFile, lstat, mkdir, readdir, readFile, readlink, symlink } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { TiroError } from "../../base/errors.ts";
import { isInside, realPath } from "../../base/paths.ts";
import type { Warn } from "../../config/layer.ts";

const MAX_BYTES = 1024 * 1024 * 1024;
/** Neither is installed. Python writes its cache when a hook runs, which is no change of the plugin. */
const NOT_CONTENT: ReadonlySet<string> = new Set([".git", "__pycache__"]);

/** Each entry with its path from `root`, in a fixed order, and a folder before what it holds. */
async function* walk(root: string, folder = ""): AsyncGenerator<readonly [string, Dirent]> {
  const entries = await readdir(join(root, folder), { withFileTypes: true });
  for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
    if (NOT_CONTENT.has(entry.name)) continue;
    const path = join(folder, entry.name);
    yield [path, entry];
    if (entry.isDirectory()) yield* walk(root, path);
  }
}

/** `source` is a real path. A link is kept only if it stays inside. */
export async function copyTree(source: string, target: string, warn: Warn): Promise<void> {
  let bytesLeft = MAX_BYTES;
  await mkdir(target, { recursive: true, mode: 0o700 });
  for await (const [path, entry] of walk(source)) {
    const [from, to] = [join(source, path), join(target, path)];
    const real = realPath(from);
    if (!isInside(real, source)) {
      warn(`${path} was not installed: it is a link that leads out of the plugin's folder.`);
    } else if (entry.isSymbolicLink()) {
      await symlink(relative(dirname(from), real) || ".", to);
    } else if (entry.isDirectory()) {
      await mkdir(to);
    } else if (entry.isFile()) {
      bytesLeft -= await copyRegularFile(from, to, bytesLeft);
    }
  }
}

/** Returns its size. Of its mode, only whether it can be run is kept. */
async function copyRegularFile(from: string, to: string, bytesLeft: number): Promise<number> {
  const { size, mode } = await lstat(from);
  if (size > bytesLeft)
    throw new TiroError(`With ${from}, the plugin is over 1 GiB. Give it a folder of its own.`);
  await copyFile(from, to);
  await chmod(to, mode & 0o100 ? 0o755 : 0o644);
  return size;
}

export async function hashTree(root: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const [path, entry] of walk(root)) {
    if (entry.isSymbolicLink()) hash.update(`link\0${path}\0${await readlink(join(root, path))}\0`);
    if (!entry.isFile()) continue;
    const content = await readFile(join(root, path));
    hash.update(`file\0${path}\0${content.length}\0`).update(content);
  }
  return `sha256:${hash.digest("hex")}`;
}
