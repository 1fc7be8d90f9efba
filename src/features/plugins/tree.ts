// Copies and hashes the files of a plugin, without following a link.
import { createHash } from "node:crypto";
import { createReadStream, type Stats } from "node:fs";
import { chmod, copyFile, lstat, mkdir, readdir, readlink, symlink } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { TiroError } from "../../base/errors.ts";
import { isInside, realPath } from "../../base/paths.ts";
import type { Warn } from "../../config/layer.ts";

export const MAX_PLUGIN_BYTES = 2 ** 30;
const MAX_ENTRIES = 100_000;
/** Neither is installed. Python writes its cache when a hook runs, which is no change of the plugin. */
const NOT_CONTENT: ReadonlySet<string> = new Set([".git", "__pycache__"]);

interface Entry {
  /** From the plugin's folder. */
  readonly path: string;
  readonly stats: Stats;
}

/** In a fixed order, and a folder before what it holds. */
async function* walk(root: string, folder = ""): AsyncGenerator<Entry> {
  const names = await readdir(join(root, folder));
  for (const name of names.filter((name) => !NOT_CONTENT.has(name)).sort()) {
    const path = join(folder, name);
    const stats = await lstat(join(root, path));
    yield { path, stats };
    if (stats.isDirectory()) yield* walk(root, path);
  }
}

/** Throws at the entry that takes the plugin over a limit, before any of that is read. */
async function* entriesOf(root: string): AsyncGenerator<Entry> {
  let bytes = 0;
  let count = 0;
  for await (const entry of walk(root)) {
    if (entry.stats.isFile()) bytes += entry.stats.size;
    if (bytes > MAX_PLUGIN_BYTES) throw tooLarge(join(root, entry.path), "1 GiB");
    if (++count > MAX_ENTRIES) throw tooLarge(join(root, entry.path), "100,000 files and folders");
    yield entry;
  }
}

function tooLarge(path: string, limit: string): TiroError {
  return new TiroError(`With ${path}, the plugin is over ${limit}. Give it a folder of its own.`);
}

/** `source` is a real path. A link is kept only if it stays inside, and of a mode only whether it can be run. */
export async function copyTree(source: string, target: string, warn: Warn): Promise<void> {
  await mkdir(target, { recursive: true, mode: 0o700 });
  for await (const { path, stats } of entriesOf(source)) {
    const [from, to] = [join(source, path), join(target, path)];
    const real = realPath(from);
    if (!isInside(real, source)) {
      warn(`${path} was not installed: it is a link that leads out of the plugin's folder.`);
    } else if (stats.isSymbolicLink()) {
      await symlink(relative(dirname(from), real) || ".", to);
    } else if (stats.isDirectory()) {
      await mkdir(to);
    } else if (stats.isFile()) {
      await copyFile(from, to);
      await chmod(to, stats.mode & 0o100 ? 0o755 : 0o644);
    }
  }
}

/** The trust in a plugin's hooks is stored as this value, so it must stay the same for the same files. */
export async function hashTree(root: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const { path, stats } of entriesOf(root)) {
    if (stats.isSymbolicLink()) hash.update(`link\0${path}\0${await readlink(join(root, path))}\0`);
    if (!stats.isFile()) continue;
    hash.update(`file\0${path}\0${stats.size}\0`);
    // A file that grows meanwhile is read one byte past its size, which is enough to change the hash.
    for await (const chunk of createReadStream(join(root, path), { end: stats.size })) hash.update(chunk);
  }
  return `sha256:${hash.digest("hex")}`;
}
