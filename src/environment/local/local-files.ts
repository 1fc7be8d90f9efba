import { closeSync, constants, existsSync, fstatSync, openSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { describeError, isMissing, TiroError } from "../../base/errors.ts";
import { isInside, realPath } from "../../base/paths.ts";
import { MAX_FILE_MIB, readOpenFile } from "../../base/read-limited.ts";
import { accessTo, type Confinement } from "../../sandbox/confinement.ts";
import { expandGlobs } from "../../sandbox/globs.ts";
import type { FileContent, Files } from "../environment.ts";
import { commitPatch } from "./commit-patch.ts";
import { whereOpened } from "./pinned-folder.ts";

export const localFiles: Files = {
  async locate(path) {
    const entry = join(realPath(dirname(path)), basename(path));
    return { entry, target: realPath(entry) };
  },

  async exists(path) {
    return existsSync(path);
  },

  async isFolder(path) {
    try {
      return statSync(path).isDirectory();
    } catch {
      return false;
    }
  },

  async read(path, confinement) {
    try {
      return readRegularFile(path, confinement);
    } catch (error) {
      if (isMissing(error)) return undefined;
      throw new TiroError(`Failed to read ${path}: ${describeError(error)}`);
    }
  },

  async commit(edits, confinement) {
    commitPatch(edits, confinement);
  },
};

function readRegularFile(path: string, confinement: Confinement | undefined): FileContent {
  // Checked before opening too, since merely opening a device can have an effect.
  if (!statSync(path).isFile()) throw new Error("it is not a regular file");
  const fd = openSync(path, constants.O_NONBLOCK | constants.O_NOCTTY);
  try {
    const real = whereOpened(fd, path);
    // Here /proc describes Tiro, whose environment holds the provider's key.
    if (isInside(real, "/proc") || (confinement && isHidden(confinement, real))) {
      throw new Error("the sandbox hides it");
    }
    return { bytes: readOpenFile(fd, MAX_FILE_MIB), mode: fstatSync(fd).mode & 0o7777 };
  } finally {
    closeSync(fd);
  }
}

/** Only a search finds the links by which a glob hides a file of another name. */
function isHidden(confinement: Confinement, real: string): boolean {
  return accessTo(confinement, real) === "deny" || accessTo(expandGlobs(confinement), real) === "deny";
}
