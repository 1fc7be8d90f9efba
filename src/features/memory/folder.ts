// The Markdown that models and the user read: `memories` in Tiro's home.
import { chmodSync, cpSync, existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import { realPath } from "../../base/paths.ts";
import { writePrivateFile } from "../../base/private-files.ts";
import { decodeUserText } from "../../base/text.ts";
import type { Homes } from "../../config/config.ts";
import { lockThread, type ThreadLock } from "../../store/thread-lock.ts";
import { readIfThere, readStored, storedText } from "./stored.ts";
import { readTree, type Tree, writeTree } from "./tree.ts";

export const SUMMARY = "memory_summary.md";
export const HANDBOOK = "MEMORY.md";
export const NOTES = "notes/";
const THREADS = "rollout_summaries/";
const MANIFEST = ".manifest.json";
const LOCK_ATTEMPTS = 100;
const LOCK_PAUSE_MS = 50;

const ManifestSchema = v.object({
  layout: v.string(),
  /** A hash for the path of each thread and note. */
  sources: v.record(v.string(), v.string()),
  /** Those that the agent was told to take out. It may have left something of them. */
  formerSources: v.array(v.string()),
});

/** What the consolidated files were made from. */
export type Manifest = v.InferOutput<typeof ManifestSchema>;

/** Whether the consolidation agent writes this file. */
export function isConsolidated(path: string): boolean {
  return path === SUMMARY || path === HANDBOOK || (path.startsWith("skills/") && path.endsWith(".md"));
}

export function threadPath(threadId: string): string {
  return `${THREADS}${threadId}.md`;
}

function summaryIn(folder: string): string | undefined {
  const bytes = readIfThere(join(folder, SUMMARY));
  return (bytes && decodeUserText(bytes).trim()) || undefined;
}

export class MemoryFolder {
  readonly path: string;
  readonly codexPath: string;
  /** Bookkeeping, which no sandboxed command can read. */
  readonly statePath: string;
  /** Where the agent works. Only below `worktrees` may a sandbox write in Tiro's home. */
  readonly stagePath: string;
  readonly #next: string;
  readonly #previous: string;

  constructor(homes: Homes) {
    const home = realPath(homes.tiro);
    this.path = realPath(join(home, "memories"));
    this.codexPath = realPath(join(homes.codex, "memories"));
    this.statePath = join(home, "memory-state");
    this.stagePath = join(home, "worktrees", "memory");
    this.#next = `${this.path}.next`;
    this.#previous = `${this.path}.previous`;
  }

  /** Between the two renames of `replace`, the old files stand in. */
  get #current(): string {
    return existsSync(this.path) ? this.path : this.#previous;
  }

  summary(): string | undefined {
    return summaryIn(this.#current);
  }

  codexSummary(): string | undefined {
    return this.codexPath === this.path ? undefined : summaryIn(this.codexPath);
  }

  files(): Tree {
    return readTree(this.#current).files;
  }

  manifest(): Manifest | undefined {
    return readStored(join(this.#current, MANIFEST), ManifestSchema);
  }

  /** Undefined if a live process has it. A claim is free the moment its process is gone. */
  async claim(name: string): Promise<ThreadLock | undefined> {
    if (this.codexPath === this.path)
      throw new TiroError(`${this.path} is Codex's, and Tiro never writes it. Point TIRO_HOME elsewhere.`);
    try {
      return await lockThread(this.statePath, name);
    } catch (error) {
      if (error instanceof TiroError) return undefined;
      throw error;
    }
  }

  /** Every write goes through here, one at a time across processes. `work` is short, and does not wait. */
  async change<Result>(work: () => Result): Promise<Result> {
    for (let attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
      const lock = await this.claim("writing");
      if (!lock) {
        await sleep(LOCK_PAUSE_MS);
        continue;
      }
      try {
        this.#recover();
        return work();
      } finally {
        lock.release();
      }
    }
    throw new TiroError(`Another process keeps writing ${this.path}. Try again when it has ended.`);
  }

  /**
   * Within `change`. Swaps in the agent's files and the threads' memories. Notes and the user's own files stay. A
   * kill at any point leaves either the old files or the new ones.
   */
  replace(files: Tree, manifest: Manifest): void {
    if (existsSync(this.path)) cpSync(this.path, this.#next, { recursive: true, verbatimSymlinks: true });
    for (const path of [...[...this.files().keys()].filter(isConsolidated), SUMMARY, HANDBOOK, THREADS])
      rmSync(join(this.#next, path), { recursive: true, force: true });
    writeTree(this.#next, new Map([...files, [MANIFEST, storedText(manifest)]]));
    chmodSync(this.#next, 0o700);
    if (existsSync(this.path)) renameSync(this.path, this.#previous);
    renameSync(this.#next, this.path);
    this.#recover();
  }

  /** Within `change`. */
  write(path: string, text: string): void {
    writePrivateFile(join(this.path, path), text);
  }

  /** Within `change`. */
  remove(path: string): void {
    rmSync(join(this.path, path), { recursive: true, force: true });
  }

  /** Within `change`. Removes all that the agent wrote, or is writing. */
  removeConsolidated(): void {
    for (const path of [SUMMARY, HANDBOOK, "skills", MANIFEST]) this.remove(path);
    this.removeStage();
  }

  isStaged(path: string): boolean {
    return existsSync(join(this.stagePath, path));
  }

  removeStage(): void {
    rmSync(this.stagePath, { recursive: true, force: true, maxRetries: 3 });
  }

  #recover(): void {
    if (!existsSync(this.path) && existsSync(this.#previous)) renameSync(this.#previous, this.path);
    for (const leftover of [this.#previous, this.#next]) rmSync(leftover, { recursive: true, force: true });
  }
}
