import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { isInside, realPath } from "../base/paths.ts";

const SYSTEM_FOLDERS = ["/usr/bin", "/bin", "/usr/local/bin", "/usr/sbin", "/sbin"];

/** Finds the programs that Tiro runs on its own account, never in a place that a sandboxed command can write. */
export class TrustedPrograms {
  readonly #writableRoots: readonly string[];
  readonly #folders: readonly string[];
  readonly #found = new Map<string, string | undefined>();

  constructor(searchPath: string | undefined, writableRoots: readonly string[]) {
    this.#writableRoots = writableRoots;
    const folders = [...SYSTEM_FOLDERS, ...(searchPath ?? "").split(delimiter).filter(isAbsolute)];
    this.#folders = [...new Set(folders)].filter((folder) => this.#isOutOfReach(folder));
  }

  /** A whole environment for one of these programs. */
  get environment(): Record<string, string> {
    return { PATH: this.#folders.join(delimiter), LC_ALL: "C" };
  }

  find(name: string): string | undefined {
    if (!this.#found.has(name)) {
      const candidates = this.#folders.map((folder) => join(folder, name));
      const program = candidates.find((path) => isExecutable(path) && this.#isOutOfReach(path));
      this.#found.set(name, program);
    }
    return this.#found.get(name);
  }

  #isOutOfReach(path: string): boolean {
    const real = realPath(path);
    return !this.#writableRoots.some((root) => isInside(path, root) || isInside(real, root));
  }
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
