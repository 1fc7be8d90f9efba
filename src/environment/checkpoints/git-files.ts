// What a snapshot reads of git's own files. Nothing here runs git, or writes.
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { ancestors, isInside, realPath } from "../../base/paths.ts";
import { findGitFolders, type GitFolders } from "../../config/git-folders.ts";
import { readBytes } from "./disk.ts";
import type { Hiding } from "./hiding.ts";
import { type IgnoreFile, IgnoreRules } from "./ignore.ts";

const MAX_IGNORE_BYTES = 256 * 1024;
const MAX_INDEX_BYTES = 256 * 1024 * 1024;
const INDEX_HEADER_BYTES = 12;
const ENTRY_STAT_BYTES = 40;
const EXTENDED_FLAG = 0x4000;

export interface UserGitFiles {
  readonly home: string;
  /** The weakest first. */
  readonly configs: readonly string[];
  /** Holds unless a config names another. */
  readonly ignoreFile: string;
}

export function ignoreFileAt(base: string, path = join(base, ".gitignore")): IgnoreFile[] {
  const text = readOrNothing(path, MAX_IGNORE_BYTES)?.toString();
  return text ? [[base, text]] : [];
}

function readOrNothing(path: string, maxBytes: number): Buffer | undefined {
  try {
    // Most are missing, and an error is slow to make.
    return existsSync(path) ? readBytes(path, maxBytes) : undefined;
  } catch {
    return undefined;
  }
}

/** The last `core.excludesFile` in the text of a git config. */
function excludesFileIn(config: string): string | undefined {
  let section: string | undefined;
  let found: string | undefined;
  for (const line of config.split("\n")) {
    section = /^\s*\[([^\]]*)\]/.exec(line)?.[1] ?? section;
    const value = /^\s*excludesfile\s*=\s*(?:"((?:\\.|[^"\\])*)"|([^#;]*))/i.exec(line);
    if (value && section?.toLowerCase() === "core") found = value[1] ?? value[2]?.trim();
  }
  return found?.replace(/\\(.)/g, "$1");
}

export class Repository {
  readonly #folders: GitFolders;
  #tracked: string[] | undefined;

  static around(folder: string): Repository | undefined {
    const folders = findGitFolders(folder);
    return folders && new Repository(folders);
  }

  private constructor(folders: GitFolders) {
    this.#folders = folders;
  }

  /**
   * The ignore files that hold in `folder` and do not lie in it, the weakest first. None do if they ignore the
   * folder itself, which is then no part of this repository.
   */
  ignoreFilesAbove(folder: string, user: UserGitFiles, hiding: Hiding): IgnoreFile[] {
    const { workTree, commonDir } = this.#folders;
    const way = ancestors(folder).filter((path) => isInside(path, workTree));
    const excludesFile = realPath(this.#excludesFile(user));
    const files = [
      ...(hiding.hides(excludesFile) ? [] : ignoreFileAt(workTree, excludesFile)),
      ...ignoreFileAt(workTree, join(commonDir, "info", "exclude")),
      ...way
        .slice(1)
        .reverse()
        .flatMap((path) => ignoreFileAt(path)),
    ];
    const isIgnored = (path: string): boolean =>
      new IgnoreRules(files.filter(([base]) => isInside(dirname(path), base))).ignores(
        path,
        basename(path),
        true,
      );
    return way.slice(0, -1).some(isIgnored) ? [] : files;
  }

  /** A `.git` file can point to a folder of any name. */
  keepsDataIn(path: string): boolean {
    return path === this.#folders.gitDir || path === this.#folders.commonDir;
  }

  /** Whether the index has this file, or anything in this folder. No pattern makes git ignore those. */
  tracks(path: string, isFolder: boolean): boolean {
    this.#tracked ??= this.#readIndex();
    const wanted = Buffer.from(path.slice(this.#folders.workTree.length + 1)).toString("latin1");
    const start = isFolder ? `${wanted}/` : wanted;
    const found = firstNotBefore(this.#tracked, start);
    return isFolder ? (found?.startsWith(start) ?? false) : found === start;
  }

  #excludesFile({ home, configs, ignoreFile }: UserGitFiles): string {
    const named = [...configs, join(this.#folders.commonDir, "config")]
      .filter((path) => existsSync(path))
      .flatMap(
        (path) => excludesFileIn(readOrNothing(realPath(path), MAX_IGNORE_BYTES)?.toString() ?? "") ?? [],
      )
      .at(-1);
    if (named === undefined) return ignoreFile;
    return named.startsWith("~/") ? join(home, named.slice(2)) : resolve(this.#folders.workTree, named);
  }

  #readIndex(): string[] {
    const { gitDir, commonDir } = this.#folders;
    const index = readOrNothing(join(gitDir, "index"), MAX_INDEX_BYTES);
    const config = readOrNothing(join(commonDir, "config"), MAX_IGNORE_BYTES)?.toString() ?? "";
    if (index?.toString("latin1", 0, 4) !== "DIRC" || index.length < INDEX_HEADER_BYTES) return [];
    return namesIn(index, /objectformat\s*=\s*sha256/i.test(config) ? 32 : 20);
  }
}

/** One character for each byte, which keeps git's order. */
function namesIn(index: Buffer, hashBytes: number): string[] {
  const text = index.toString("latin1");
  const isCompressed = index.readUInt32BE(4) === 4;
  const count = index.readUInt32BE(8);
  const names: string[] = [];
  for (let entry = INDEX_HEADER_BYTES; names.length < count; ) {
    const flagsAt = entry + ENTRY_STAT_BYTES + hashBytes;
    if (flagsAt + 2 > index.length) break;
    const nameAt = flagsAt + (index.readUInt16BE(flagsAt) & EXTENDED_FLAG ? 4 : 2);
    const [kept, restAt] = isCompressed ? keptOf(names.at(-1) ?? "", index, nameAt) : ["", nameAt];
    const end = text.indexOf("\0", restAt);
    if (end < 0) break;
    names.push(kept + text.slice(restAt, end));
    entry = isCompressed ? end + 1 : entry + ((end - entry + 8) & ~7);
  }
  return names;
}

/** Version 4 starts a name with how much to cut from the one before. */
function keptOf(previous: string, index: Buffer, start: number): [kept: string, restAt: number] {
  let cut = -1;
  for (let at = start; ; at++) {
    const byte = index[at] ?? 0;
    cut = (cut + 1) * 128 + (byte & 127);
    if (byte < 128) return [previous.slice(0, previous.length - cut), at + 1];
  }
}

function firstNotBefore(sorted: readonly string[], wanted: string): string | undefined {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((sorted[middle] ?? "") < wanted) low = middle + 1;
    else high = middle;
  }
  return sorted[low];
}
