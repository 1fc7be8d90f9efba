// What is known of each thread, and of the last run: `memory-state` in Tiro's home.
import { appendFileSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { isUuid } from "../../base/ids.ts";
import { makePrivateFolder, PRIVATE_FILE, writePrivateFile } from "../../base/private-files.ts";
import type { MemoryRun } from "../../protocol/extensions/memory.ts";
import { namesIn, timeOf } from "../../store/rollout-files.ts";
import { FORMAT, readIfThere, readStored, storedText } from "./stored.ts";

const text = v.string();
const RecordSchema = v.object({
  threadId: text,
  lineage: v.array(text),
  /** When the thread had last changed, as of its last reading that worked. */
  sourceUpdatedAt: v.number(),
  extractedAt: v.number(),
  /** Of attempts since then. */
  failures: v.number(),
  isTainted: v.boolean(),
  /** Null if the thread held nothing to keep. */
  memory: v.nullable(v.object({ title: text, markdown: text })),
});
const RunSchema = v.object({
  startedAt: text,
  status: v.picklist(["unfinished", "completed", "failed"]),
  steps: v.array(v.object({ outcome: text, by: text, subject: text, reason: text })),
});
const Moment = v.object({ at: v.number() });
const UseSchema = v.pipe(text, v.parseJson(), v.object({ version: v.literal(FORMAT), at: v.number() }));

export type ThreadRecord = v.InferOutput<typeof RecordSchema>;

export class Ledger {
  readonly #root: string;

  constructor(root: string) {
    this.#root = root;
  }

  records(): ThreadRecord[] {
    const ids = namesIn(join(this.#root, "threads")).map((name) => name.replace(/\.json$/, ""));
    return ids.sort().flatMap((id) => (isUuid(id) && this.record(id)) || []);
  }

  record(threadId: string): ThreadRecord | undefined {
    return readStored(this.#recordPath(threadId), RecordSchema);
  }

  save(record: ThreadRecord): void {
    writePrivateFile(this.#recordPath(record.threadId), storedText(record));
  }

  /** With whatever a write that was cut short has left of it. */
  remove(threadId: string): void {
    for (const folder of ["threads", "uses"].map((name) => join(this.#root, name))) {
      const names = namesIn(folder).filter((name) => name.startsWith(`${threadId}.`));
      for (const name of names) rmSync(join(folder, name), { force: true });
    }
  }

  /** Appending needs no lock. Returns whether the thread has a memory to count it for. */
  countUse(threadId: string): boolean {
    if (!existsSync(this.#recordPath(threadId))) return false;
    makePrivateFolder(join(this.#root, "uses"));
    appendFileSync(this.#usesPath(threadId), storedText({ at: Date.now() }), { mode: PRIVATE_FILE });
    return true;
  }

  /** When it was cited. */
  uses(threadId: string): number[] {
    const lines = readIfThere(this.#usesPath(threadId))?.toString().split("\n") ?? [];
    return lines
      .map((line) => v.safeParse(UseSchema, line))
      .flatMap((use) => (use.success ? use.output.at : []));
  }

  setExcluded(threadId: string, isExcluded: boolean): void {
    if (isExcluded) writePrivateFile(this.#exclusionPath(threadId), storedText({ at: Date.now() }));
    else rmSync(this.#exclusionPath(threadId), { force: true });
  }

  /** Whether the user has ruled out any of a thread and those that it was forked from. */
  isExcluded(lineage: readonly string[]): boolean {
    const clearedAt = readStored(join(this.#root, "cleared.json"), Moment)?.at ?? Number.NEGATIVE_INFINITY;
    return lineage.some((id) => timeOf(id) <= clearedAt || existsSync(this.#exclusionPath(id)));
  }

  /** The threads that exist now are never read again. */
  clear(): void {
    writePrivateFile(join(this.#root, "cleared.json"), storedText({ at: Date.now() }));
    for (const name of ["threads", "uses", "excluded"])
      rmSync(join(this.#root, name), { recursive: true, force: true });
    this.dropLastRun();
  }

  lastRun(): MemoryRun | undefined {
    return readStored(join(this.#root, "last-run.json"), RunSchema);
  }

  saveRun(run: MemoryRun): void {
    writePrivateFile(join(this.#root, "last-run.json"), storedText(run));
  }

  /** Makes a run due. */
  dropLastRun(): void {
    rmSync(join(this.#root, "last-run.json"), { force: true });
  }

  #recordPath(threadId: string): string {
    return join(this.#root, "threads", `${threadId}.json`);
  }

  #usesPath(threadId: string): string {
    return join(this.#root, "uses", `${threadId}.jsonl`);
  }

  #exclusionPath(threadId: string): string {
    return join(this.#root, "excluded", `${threadId}.json`);
  }
}
