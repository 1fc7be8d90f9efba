import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";

const MAX_LINK_HOPS = 40;

/** Whether `path` is `folder` or lies below it. Both are absolute and normalised. */
export function isInside(path: string, folder: string): boolean {
  if (!path.startsWith(folder)) return false;
  return path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep);
}

/** `path` and each folder above it, nearest first. */
export function ancestors(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [path] : [path, ...ancestors(parent)];
}

/** Where `path` leads once every link is followed, even if its last parts do not exist yet. */
export function realPath(path: string, hops = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
    const inRealParent = join(realPath(dirname(path), hops), basename(path));
    const danglingTarget = hops < MAX_LINK_HOPS ? linkTarget(inRealParent) : undefined;
    if (danglingTarget === undefined) return inRealParent;
    return realPath(resolve(dirname(inRealParent), danglingTarget), hops + 1);
  }
}

/** What the symbolic link at `path` holds, if it is one. */
export function linkTarget(path: string): string | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(path) : undefined;
  } catch {
    return undefined;
  }
}
