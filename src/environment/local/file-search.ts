// Finds files by a few letters of their path.
import { spawn } from "node:child_process";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import fuzzysort, { type Snapshot } from "fuzzysort";
import type { ProcessEnv } from "../../config/config.ts";
import type { FileMatch } from "../../protocol/setup.ts";
import { isExecutable, TrustedPrograms } from "../../sandbox/trusted-programs.ts";
import { bundledProgramFolders, type Installation } from "./installation.ts";

const MAX_FILES = 200_000;
const MAX_LISTING_MS = 3000;
/** Long enough to serve every key of one search. */
const FRESH_MS = 5000;

interface Listing {
  readonly paths: readonly string[];
  readonly snapshot: Snapshot;
}

export class FileSearch {
  readonly #listings = new Map<string, Promise<Listing>>();

  async search(roots: readonly string[], query: string, limit: number, where: Where): Promise<FileMatch[]> {
    const matches: FileMatch[] = [];
    for (const root of roots) {
      const { paths, snapshot } = await this.#listing(root, where);
      const found =
        query.trim() === ""
          ? paths.slice(0, limit).map((path) => ({ path, score: 0, indices: [] }))
          : fuzzysort
              .go(query, snapshot, { limit, threshold: 0 })
              .map(({ target, score, indexes }) => ({ path: target, score, indices: [...indexes] }));
      matches.push(...found.map((match) => ({ root, ...match })));
    }
    return matches.sort((a, b) => b.score - a.score).slice(0, limit);
  }

  #listing(root: string, where: Where): Promise<Listing> {
    const known = this.#listings.get(root);
    if (known !== undefined) return known;
    const listing = listFiles(root, where).then((paths) => {
      setTimeout(() => this.#listings.delete(root), FRESH_MS).unref();
      const depthOf = (path: string): number => path.split("/").length;
      paths.sort((a, b) => depthOf(a) - depthOf(b) || (a < b ? -1 : 1));
      return { paths, snapshot: fuzzysort.snapshot(paths) };
    });
    this.#listings.set(root, listing);
    return listing;
  }
}

interface Where {
  readonly env: ProcessEnv;
  readonly installation: Installation;
}

/** Never rejects: a folder that cannot be read has no files. */
function listFiles(root: string, { env, installation }: Where): Promise<string[]> {
  const bundled = bundledProgramFolders(installation).map((folder) => join(folder, "rg"));
  const ripgrep = bundled.find(isExecutable) ?? new TrustedPrograms(env.PATH, [root]).find("rg");
  if (!ripgrep) return walk(root);

  return new Promise((resolve) => {
    const args = ["--no-config", "--files", "--null", "--hidden", "--no-require-git", "--glob", "!.git"];
    // HOME is for the user's own ignore file.
    const options = { cwd: root, env: { HOME: env.HOME }, timeout: MAX_LISTING_MS };
    const child = spawn(ripgrep, args, { ...options, stdio: ["ignore", "pipe", "ignore"] });
    const paths: string[] = [];
    let unfinished = "";
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      const names = (unfinished + text).split("\0");
      unfinished = names.pop() ?? "";
      paths.push(...names);
      if (paths.length >= MAX_FILES) child.kill();
    });
    child.on("error", () => resolve([])).on("close", () => resolve(paths));
  });
}

/** With no ripgrep, no ignore file is read, and only the usual heaps are left out. */
async function walk(root: string): Promise<string[]> {
  const deadline = Date.now() + MAX_LISTING_MS;
  const paths: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    if (paths.length >= MAX_FILES || Date.now() > deadline) break;
    for (const entry of await readdir(join(root, folder), { withFileTypes: true }).catch(() => [])) {
      if (entry.name === ".git" || entry.name === "node_modules") continue;
      (entry.isDirectory() ? folders : paths).push(join(folder, entry.name));
    }
  }
  return paths;
}
