// Finds the files of skills below their roots.
import { type Dirent, readdirSync, statSync } from "node:fs";
import { basename, sep } from "node:path";
import { describeError } from "../../base/errors.ts";
import { realPath } from "../../base/paths.ts";
import type { SkillProblem } from "../../protocol/extensions/skills.ts";
import type { SkillRoot } from "./roots.ts";
import type { SkillFiles } from "./skill-files.ts";

const MAX_DEPTH = 6;
const MAX_FOLDERS = 5000;

export interface FoundFile {
  /** A real path. */
  readonly path: string;
  /** Its root, with a real path too. */
  readonly root: SkillRoot;
  /** The name that it has unless it states one. */
  readonly name: string;
  /** The `agents` folder beside it, if there is one. */
  readonly agentsFolder?: string | undefined;
}

/** Follows links, and visits each place once however many roots lead there. */
export class Search {
  readonly found: FoundFile[] = [];
  readonly problems: SkillProblem[] = [];
  readonly #files: SkillFiles;
  readonly #seen = new Set<string>();
  #foldersLeft = 0;

  constructor(files: SkillFiles) {
    this.#files = files;
  }

  add(given: SkillRoot): void {
    const root = { ...given, path: realPath(given.path) };
    const name = basename(root.path);
    this.#foldersLeft = MAX_FOLDERS;
    if (root.holdsCommands && name.endsWith(".md")) this.#take(root.path, name, root);
    else this.#search(root.path, name, root, 0);
    if (this.#foldersLeft >= 0) return;
    const message = `only ${MAX_FOLDERS} of its folders were searched for skills. Move the others elsewhere.`;
    this.problems.push({ path: root.path, message });
  }

  #search(folder: string, name: string, root: SkillRoot, depth: number): void {
    if (depth > MAX_DEPTH || !this.#isNew(folder) || --this.#foldersLeft < 0) return;
    const entries = this.#list(folder);
    const agentsFolder = entries.some((entry) => entry.name === "agents")
      ? `${folder}${sep}agents`
      : undefined;
    for (const entry of entries) {
      const target = this.#follow(folder + sep + entry.name, entry, root);
      if (target?.isFolder) this.#search(target.path, entry.name, root, depth + 1);
      else if (target && entry.name.toUpperCase() === "SKILL.MD")
        this.#take(target.path, name, root, agentsFolder);
      else if (target && root.holdsCommands && entry.name.endsWith(".md"))
        this.#take(target.path, entry.name, root);
    }
  }

  #take(path: string, name: string, root: SkillRoot, agentsFolder?: string): void {
    if (this.#isNew(path)) this.found.push({ path, root, name: name.replace(/\.md$/, ""), agentsFolder });
  }

  #isNew(path: string): boolean {
    return !this.#seen.has(path) && Boolean(this.#seen.add(path));
  }

  #list(folder: string): Dirent[] {
    try {
      return readdirSync(folder, { withFileTypes: true })
        .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
        .sort((a, b) => (a.name < b.name ? -1 : 1));
    } catch (error) {
      this.#leaveOut(folder, error);
      return [];
    }
  }

  /** Undefined for what is neither a folder nor a regular file, or may not be read. */
  #follow(path: string, entry: Dirent, root: SkillRoot): { path: string; isFolder: boolean } | undefined {
    if (entry.isDirectory() || entry.isFile()) return { path, isFolder: entry.isDirectory() };
    try {
      const target = realPath(path);
      this.#files.check(target, root);
      const stats = statSync(target);
      if (!stats.isDirectory() && !stats.isFile()) throw new Error("it is not a regular file");
      return { path: target, isFolder: stats.isDirectory() };
    } catch (error) {
      this.#leaveOut(path, error);
      return undefined;
    }
  }

  #leaveOut(path: string, error: unknown): void {
    this.problems.push({ path, message: `${describeError(error)}, so no skill is read from it.` });
  }
}
