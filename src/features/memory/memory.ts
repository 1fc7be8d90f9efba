// What the user and a thread can do to the memory.
import { TiroError } from "../../base/errors.ts";
import { isUuid, randomHex } from "../../base/ids.ts";
import { type Redact, redactorFor } from "../../base/redact.ts";
import type { Config, Homes, Layer } from "../../config/config.ts";
import type { Forgotten, MemoryOverview } from "../../protocol/extensions/memory.ts";
import { findThread } from "../../store/find-thread.ts";
import { MemoryFolder, NOTES, threadPath } from "./folder.ts";
import { Ledger } from "./ledger.ts";
import { memorySettings } from "./settings.ts";
import { isMemoryOn } from "./switch.ts";
import { pick } from "./tree.ts";

const MAX_NOTE_BYTES = 8192;
const MAX_NOTES = 500;
const NOTE_NAME = /^\w[\w.-]{0,120}\.md$/;

export function redactorOf({ options, layers, homes }: Config): Redact {
  const tables = layers.map(({ table }) => table);
  return redactorFor({ env: options.env, tables, homes: [homes.tiro, homes.codex] });
}

export function newNoteName(): string {
  return `${new Date().toISOString().slice(0, 19).replaceAll(":", "-")}-${randomHex(4)}.md`;
}

export class Memory {
  readonly folder: MemoryFolder;
  readonly ledger: Ledger;
  readonly #homes: Homes;

  constructor(homes: Homes) {
    this.#homes = homes;
    this.folder = new MemoryFolder(homes);
    this.ledger = new Ledger(this.folder.statePath);
  }

  overview(layers: readonly Layer[]): MemoryOverview {
    const { folder, ledger } = this;
    const sources = folder.manifest()?.sources ?? {};
    const threads = ledger.records().flatMap(({ threadId: id, memory }) => {
      const isConsolidated = threadPath(id) in sources;
      return memory ? [{ id, title: memory.title, uses: ledger.uses(id).length, isConsolidated }] : [];
    });
    return {
      isEnabled: isMemoryOn(layers),
      version: memorySettings(layers).version,
      folder: folder.path,
      summary: folder.summary() ?? null,
      codexFolder: folder.codexSummary() ? folder.codexPath : null,
      threads,
      notes: this.#notes(),
      lastRun: ledger.lastRun() ?? null,
    };
  }

  async addNote(name: string, text: string, redact: Redact): Promise<void> {
    if (!NOTE_NAME.test(name))
      throw new TiroError("Name the note with letters, digits and dashes, ending in .md, and no folder.");
    if (text.trim() === "") throw new TiroError("The note is empty. Say what to remember.");
    if (Buffer.byteLength(text) > MAX_NOTE_BYTES)
      throw new TiroError(`A note holds at most ${MAX_NOTE_BYTES} bytes. Shorten it.`);
    await this.folder.change(() => {
      const notes = this.#notes();
      if (notes.some((note) => note.name === name))
        throw new TiroError(`There is a note named ${name} already. Choose another name.`);
      if (notes.length >= MAX_NOTES)
        throw new TiroError(`There are ${MAX_NOTES} notes. Remove some with \`tiro memory forget\`.`);
      this.folder.write(NOTES + name, redact(text));
      this.ledger.dropLastRun();
    });
  }

  /** `name` is a note's name, or a thread's id or name. */
  async forget(name: string): Promise<Forgotten> {
    if (this.#notes().some((note) => note.name === name))
      return {
        subject: name,
        needsRebuild: await this.folder.change(() => this.#removeSources([NOTES + name])),
      };
    if (name.endsWith(".md"))
      throw new TiroError(`There is no note named ${name}. \`tiro memory show\` lists them.`);

    // A memory can outlive its thread.
    const isRecorded = isUuid(name) && this.ledger.record(name) !== undefined;
    const id = isRecorded ? name : (await findThread(this.#homes, { type: "named", idOrName: name })).id;
    return this.exclude(id);
  }

  /** Forgets a thread and its forks, and keeps them from being read again. */
  async exclude(threadId: string): Promise<Forgotten> {
    const needsRebuild = await this.folder.change(() => {
      this.ledger.setExcluded(threadId, true);
      const forks = this.ledger.records().filter(({ lineage }) => lineage.includes(threadId));
      return this.removeThreads([threadId, ...forks.map((fork) => fork.threadId)]);
    });
    return { subject: threadId, needsRebuild };
  }

  /** Within `folder.change`. Returns whether the consolidated files went too. */
  removeThreads(threadIds: readonly string[]): boolean {
    const needsRebuild = this.#removeSources(threadIds.map(threadPath));
    for (const id of threadIds) this.ledger.remove(id);
    return needsRebuild;
  }

  clear(): Promise<void> {
    return this.folder.change(() => {
      this.ledger.clear();
      this.folder.remove("");
      this.folder.removeStage();
    });
  }

  /** Nothing tells which sentences came from a source, so all that the agent made from it has to go. */
  #removeSources(paths: readonly string[]): boolean {
    const { sources = {}, formerSources = [] } = this.folder.manifest() ?? {};
    const wasUsed = paths.some((path) => path in sources || formerSources.includes(path));
    if (wasUsed) {
      this.folder.removeConsolidated();
      this.ledger.dropLastRun();
    }
    if (paths.some((path) => this.folder.isStaged(path))) this.folder.removeStage();
    for (const path of paths) this.folder.remove(path);
    return wasUsed;
  }

  #notes(): { name: string; text: string }[] {
    const notes = pick(this.folder.files(), (path) => path.startsWith(NOTES));
    return [...notes].map(([path, text]) => ({ name: path.slice(NOTES.length), text }));
  }
}
