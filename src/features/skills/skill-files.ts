import { closeSync, constants, openSync, readSync, statSync } from "node:fs";
import { isInside } from "../../base/paths.ts";
import { decodeUserText } from "../../base/text.ts";
import { whereOpened } from "../../environment/local/pinned-folder.ts";
import { accessTo, type Confinement } from "../../sandbox/confinement.ts";
import { expandGlobs } from "../../sandbox/globs.ts";
import type { SkillRoot } from "./roots.ts";

export const MAX_FILE_BYTES = 1024 * 1024;

export interface FileStart {
  readonly text: string;
  readonly isWhole: boolean;
}

/** Reads only what a sandboxed command could, so that no link brings a hidden file into the prompt. */
export class SkillFiles {
  readonly #confinement: Confinement | undefined;
  readonly #buffer = Buffer.allocUnsafe(MAX_FILE_BYTES);

  constructor(confinement: Confinement | undefined) {
    this.#confinement = confinement && expandGlobs(confinement);
  }

  /** Throws unless the real path `path` may be read. */
  check(path: string, { plugin }: SkillRoot): void {
    if (plugin && !isInside(path, plugin.root)) throw new Error("it leads out of its plugin's folder");
    // Here /proc describes Tiro, whose environment holds the provider's key.
    if (isInside(path, "/proc") || (this.#confinement && accessTo(this.#confinement, path) === "deny"))
      throw new Error("the sandbox hides it");
  }

  read(path: string, root: SkillRoot, limit = MAX_FILE_BYTES): FileStart {
    if (!statSync(path).isFile()) throw new Error("it is not a regular file");
    return this.readListed(path, root, limit);
  }

  /** For what a listing has just shown to be a regular file. */
  readListed(path: string, root: SkillRoot, limit: number): FileStart {
    const fd = openSync(path, constants.O_NONBLOCK | constants.O_NOCTTY);
    try {
      this.check(whereOpened(fd, path), root);
      const length = readSync(fd, this.#buffer, 0, Math.min(limit, MAX_FILE_BYTES), 0);
      return { text: decodeUserText(this.#buffer.subarray(0, length)), isWhole: length < limit };
    } finally {
      closeSync(fd);
    }
  }
}
