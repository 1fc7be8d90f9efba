import { accessSync, constants, statSync } from "node:fs";
import { delimiter, extname, isAbsolute, join } from "node:path";
import { ancestors, isInside, realPath } from "../base/paths.ts";

const IS_WINDOWS = process.platform === "win32";
const SYSTEM_FOLDERS = IS_WINDOWS ? [] : ["/usr/bin", "/bin", "/usr/local/bin", "/usr/sbin", "/sbin"];

/** Finds the programs that Tiro runs on its own account, never in a place that a sandboxed command can write. */
export class TrustedPrograms {
  readonly #writableRoots: readonly string[];
  readonly #folders: readonly string[];
  readonly #found = new Map<string, string | undefined>();

  constructor(searchPath: string | undefined, writableRoots: readonly string[]) {
    this.#writableRoots = writableRoots;
    const folders = [...SYSTEM_FOLDERS, ...(searchPath ?? "").split(delimiter).filter(isAbsolute)];
    this.#folders = [...new Set(folders)].filter((folder) => isOutOfReach(folder, writableRoots));
  }

  /** A whole environment for one of these programs. */
  get environment(): Record<string, string> {
    return { PATH: this.#folders.join(delimiter), LC_ALL: "C" };
  }

  find(name: string): string | undefined {
    if (!this.#found.has(name)) {
      const fileName = IS_WINDOWS && !extname(name) ? `${name}.exe` : name;
      const candidates = this.#folders.map((folder) => join(folder, fileName));
      const program = candidates.find(
        (path) => isExecutable(path) && isOutOfReach(path, this.#writableRoots),
      );
      this.#found.set(name, program);
    }
    return this.#found.get(name);
  }
}

/** Whether a command that writes only in `writableRoots` cannot change what `path` leads to. */
export function isOutOfReach(path: string, writableRoots: readonly string[]): boolean {
  if (!isAbsolute(path)) return false;
  // A link in a writable folder can be turned elsewhere, wherever it leads now.
  const steps = ancestors(path).map((step) => realPath(step));
  return !writableRoots.some((root) => steps.some((step) => isInside(step, root)));
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
