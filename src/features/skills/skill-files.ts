import { closeSync, constants, openSync, readSync, statSync } from "node:fs";
import { isInside } from "../../base/paths.ts";
import { decodeUserText } from "../../base/text.ts";
import { whereOpened } from "../../environment/local/pinned-folder.ts";
import { accessTo, type Confinement, type PathRule } from "../../sandbox/confinement.ts";
import { expandGlobs } from "../../sandbox/globs.ts";
import type { SkillRoot } from "./roots.ts";

export const MAX_FILE_BYTES = 1024 * 1024;
const DASH = 0x2d;

export interface FileStart {
  readonly text: string;
  readonly isWhole: boolean;
}

/** Reads only what a sandboxed command could, so that no link brings a hidden file into the prompt. */
export class SkillFiles {
  readonly #confinement: Confinement | undefined;
  readonly #settled = new Map<SkillRoot, boolean>();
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
    return this.#read(path, limit, root);
  }

  /** For a real path that a listing has just shown to be a regular file. */
  readListed(path: string, root: SkillRoot, limit: number): FileStart {
    return this.#read(path, limit, this.#isSettled(root) && isInside(path, root.path) ? undefined : root);
  }

  #read(path: string, limit: number, checkIn: SkillRoot | undefined): FileStart {
    const fd = openSync(path, constants.O_NONBLOCK | constants.O_NOCTTY);
    try {
      if (checkIn) this.check(whereOpened(fd, path), checkIn);
      const length = readSync(fd, this.#buffer, 0, Math.min(limit, MAX_FILE_BYTES), 0);
      return { text: this.#decode(length), isWhole: length < limit };
    } finally {
      closeSync(fd);
    }
  }

  /** A decoder is slow to make, and a file that starts with a dash has no byte-order mark. */
  #decode(length: number): string {
    const text = this.#buffer[0] === DASH ? this.#buffer.toString("utf8", 0, length) : undefined;
    return text === undefined || text.includes("\r")
      ? decodeUserText(this.#buffer.subarray(0, length))
      : text;
  }

  /** Whether no command can swap a link into the root, and none of it is hidden. Its files then need no check. */
  #isSettled(root: SkillRoot): boolean {
    const known = this.#settled.get(root);
    if (known !== undefined) return known;
    const { rules = [], deniedGlobs = [] } = this.#confinement ?? {};
    const touches = ({ path, access }: PathRule): boolean =>
      access !== "read" && (isInside(path, root.path) || isInside(root.path, path));
    const isSettled = deniedGlobs.length === 0 && !isInside(root.path, "/proc") && !rules.some(touches);
    this.#settled.set(root, isSettled);
    return isSettled;
  }
}
