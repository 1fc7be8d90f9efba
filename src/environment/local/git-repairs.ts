// With `writable_git`, undoes after each command what no mount can prevent, before git on the host meets it.
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { describeError, isMissing } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import { ancestors, isInside, realPath } from "../../base/paths.ts";
import { accessTo, type Confinement, type WritableRepository } from "../../sandbox/confinement.ts";
import { gitlinksIn } from "../../sandbox/git/inspect.ts";
import {
  entryAt,
  holdsLooseObjects,
  isOwnCheckout,
  stateFilesIn,
  validHead,
} from "../../sandbox/git/state.ts";
import { PinnedFolder } from "./pinned-folder.ts";

const OWNER_MAY_DO_ALL = 0o700;

/** Returns what it did. */
export function repairRepository(repository: WritableRepository, confinement: Confinement): string[] {
  const repair = new Repair(repository, confinement);
  const gitFolders = new Set([repository.commonDir, repository.gitDir]);
  // Links go first, so that no later step follows one.
  for (const folder of gitFolders) repair.attempt(folder, () => repair.removeStrays(folder));
  for (const folder of gitFolders) repair.attempt(folder, () => repair.disarmUnfinishedWork(folder));
  repair.attempt(repository.gitDir, () => repair.restoreHead());
  repair.attempt(repository.commonDir, () => repair.restoreRefsFolder());
  repair.attempt(repository.gitDir, () => repair.checkIndex());
  return repair.notes;
}

class Repair {
  readonly notes: string[] = [];
  readonly #repository: WritableRepository;
  readonly #confinement: Confinement;

  constructor(repository: WritableRepository, confinement: Confinement) {
    this.#repository = repository;
    this.#confinement = confinement;
  }

  attempt(path: string, step: () => void): void {
    try {
      step();
    } catch (error) {
      // Git on the host can remove a file at any time.
      if (isMissing(error)) return;
      this.notes.push(
        `Tiro could not check ${path}: ${describeError(error)}. Look at it before you run git there.`,
      );
    }
  }

  /** Git writes logs and messages through a link, and waits for ever on a pipe. */
  removeStrays(folder: string): void {
    if (!this.#isWritable(folder) || holdsLooseObjects(folder, this.#repository.commonDir)) return;
    const entries = inFolder(folder, (pinned) => fs.readdirSync(pinned.child(""), { withFileTypes: true }));
    if (entries.some((entry) => entry.name.includes("\uFFFD"))) {
      this.#renameUndecodable(folder);
      this.removeStrays(folder);
      return;
    }
    for (const entry of entries.filter((entry) => !entry.isFile() && !entry.isSocket())) {
      const path = join(folder, entry.name);
      this.attempt(path, () => (entry.isDirectory() ? this.removeStrays(path) : this.#removeStray(path)));
    }
  }

  disarmUnfinishedWork(gitFolder: string): void {
    for (const { path, lines, riskyLines } of stateFilesIn(gitFolder)) {
      const planted = new Set(riskyLines.filter((line) => !this.#repository.trustedLines.includes(line)));
      if (planted.size === 0) continue;
      const kept = replace(
        path,
        Buffer.from(lines.filter((line) => !planted.has(line)).join("\n"), "latin1"),
      );
      this.notes.push(
        `Tiro took out of ${path} what could run outside the sandbox. The whole file is now ${kept}.`,
      );
    }
  }

  restoreHead(): void {
    const { gitDir, head } = this.#repository;
    const path = join(gitDir, "HEAD");
    if (validHead(gitDir)) return;
    replace(path, Buffer.from(head));
    this.notes.push(`${path} was not valid, and Tiro set it back to "${head.trim()}".`);
  }

  /** Like a broken HEAD, its absence sends git looking for another repository. */
  restoreRefsFolder(): void {
    const path = join(this.#repository.commonDir, "refs");
    const entry = entryAt(path);
    if (entry?.isDirectory() || entry?.isSymbolicLink()) return;
    if (entry) setAside(path);
    inFolder(dirname(path), (folder) => fs.mkdirSync(folder.child("refs")));
    this.notes.push(`${path} was gone, and Tiro made an empty one.`);
  }

  checkIndex(): void {
    for (const folder of this.#gitlinks()) this.attempt(folder, () => this.#disarmGitlink(folder));
  }

  #gitlinks(): string[] {
    try {
      return gitlinksIn(this.#repository);
    } catch (error) {
      const index = join(this.#repository.gitDir, "index");
      const kept = setAside(index);
      this.notes.push(
        `Tiro moved ${index} to ${kept}, because ${describeError(error)}. \`git reset\` makes a new one.`,
      );
      return [];
    }
  }

  #disarmGitlink(folder: string): void {
    const dotGit = join(folder, ".git");
    // Git does not enter a submodule through a link.
    if (!this.#isWritable(dotGit) || realPath(folder) !== folder) return;
    if (!this.#exists(dotGit) || isOwnCheckout(folder, this.#repository)) return;
    this.notes.push(
      `The index lists ${folder} as a submodule, whose config and hooks git would run outside the sandbox. ` +
        `Tiro moved its .git to ${setAside(dotGit)}. If it is yours, unstage it and move that back.`,
    );
  }

  /** A command can close a folder for as long as Tiro looks. */
  #exists(path: string): boolean {
    const below = ancestors(dirname(path)).filter((folder) => isInside(folder, this.#repository.workTree));
    for (const folder of below.reverse()) {
      if (this.#isWritable(folder) && entryAt(folder)?.isDirectory()) inFolder(folder, () => {});
    }
    return entryAt(path) !== undefined;
  }

  #removeStray(path: string): void {
    if (this.#confinement.links.some((link) => link.path === path)) return;
    inFolder(dirname(path), (pinned) => fs.unlinkSync(pinned.child(basename(path))));
    this.notes.push(`Tiro removed ${path}, a link or pipe through which git would have written elsewhere.`);
  }

  #renameUndecodable(folder: string): void {
    inFolder(folder, (pinned) => {
      const prefix = Buffer.from(`${pinned.child("")}/`);
      for (const name of fs
        .readdirSync(prefix, "buffer")
        .filter((name) => name.toString().includes("\uFFFD"))) {
        const kept = `rejected-${randomHex(6)}`;
        fs.renameSync(Buffer.concat([prefix, name]), pinned.child(kept));
        this.notes.push(`A name in ${folder} was not UTF-8, and Tiro changed it to ${kept}.`);
      }
    });
  }

  #isWritable(path: string): boolean {
    return accessTo({ rules: this.#confinement.rules }, path) === "write";
  }
}

/** Works in the very folder at the real path `path`, after giving its owner back any right that was taken away. */
function inFolder<Result>(path: string, work: (folder: PinnedFolder) => Result): Result {
  const { mode } = fs.lstatSync(path);
  if ((mode & OWNER_MAY_DO_ALL) !== OWNER_MAY_DO_ALL) fs.chmodSync(path, mode | OWNER_MAY_DO_ALL);
  const folder = new PinnedFolder(path);
  try {
    return work(folder);
  } finally {
    folder.close();
  }
}

/** Returns the new path. */
function setAside(path: string): string {
  const kept = `${path}.rejected-${randomHex(6)}`;
  inFolder(dirname(path), (folder) =>
    fs.renameSync(folder.child(basename(path)), folder.child(basename(kept))),
  );
  return kept;
}

/** Returns where the old file went, if there was one. */
function replace(path: string, content: Buffer): string | undefined {
  const kept = entryAt(path) && setAside(path);
  inFolder(dirname(path), (folder) =>
    fs.writeFileSync(folder.child(basename(path)), content, { flag: "wx" }),
  );
  return kept;
}
