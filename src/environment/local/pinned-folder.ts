import { closeSync, constants, existsSync, mkdirSync, openSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { errorCode } from "../../base/errors.ts";

/** The real path of an open file, which no later swap of links can change. */
export function whereOpened(fd: number, openedAs: string): string {
  return process.platform === "linux" ? readlinkSync(`/proc/self/fd/${fd}`) : realpathSync.native(openedAs);
}

/**
 * A folder held open. Checking a path and then using it lets a running command swap a part of it for a link in
 * between; names reached through the descriptor stay in the folder that was checked.
 */
export class PinnedFolder {
  readonly #fd: number | undefined;
  readonly #path: string;

  /** Throws unless `path` is a real path. */
  constructor(path: string) {
    this.#path = path;
    this.#fd = process.platform === "linux" ? openSync(path, constants.O_DIRECTORY) : undefined;
    const actual = this.#fd === undefined ? realpathSync.native(path) : whereOpened(this.#fd, path);
    if (actual !== path) {
      this.close();
      throw new Error(`${path} now leads to ${actual}`);
    }
  }

  /** A path that reaches `name` in this very folder. */
  child(name: string): string {
    return join(this.#fd === undefined ? this.#path : `/proc/self/fd/${this.#fd}`, name);
  }

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
  }
}

/** The folders that one set of edits works in. */
export class PinnedFolders {
  readonly #open = new Map<string, PinnedFolder>();
  /** The folders that `pin` had to make, outermost first, as pinned paths. */
  readonly created: string[] = [];

  /** A pinned path to `path`. Missing folders above it are made. */
  pin(path: string): string {
    return this.#folder(dirname(path)).child(basename(path));
  }

  close(): void {
    for (const folder of this.#open.values()) folder.close();
  }

  #folder(path: string): PinnedFolder {
    const known = this.#open.get(path);
    if (known) return known;

    if (!existsSync(path)) this.#create(this.pin(path));
    const folder = new PinnedFolder(path);
    this.#open.set(path, folder);
    return folder;
  }

  #create(pinnedPath: string): void {
    try {
      mkdirSync(pinnedPath);
      this.created.push(pinnedPath);
    } catch (error) {
      if (errorCode(error) !== "EEXIST") throw error;
    }
  }
}
