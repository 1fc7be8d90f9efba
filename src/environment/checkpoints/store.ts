// Where checkpoints lie:
//   mirrors/ROOT/GENERATION/  packs with a copy of a root, which later snapshots add to
//   records/ID.open           a turn under way, or one that was killed
//   records/ID.changes        what a turn or an undo changed, with contents in ID.*.pack; empty once dropped
//   records/ID.undo           for a turn, the id of its latest undo
//   records/ID.phase          for an undo, how far it has got
import { closeSync, existsSync, fsync, openSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { describeError, errorCode, isMissing, TiroError } from "../../base/errors.ts";
import { randomHex } from "../../base/ids.ts";
import { PRIVATE_FILE } from "../../base/private-files.ts";
import { MAX_RECORD_MIB, readLimited } from "../../base/read-limited.ts";
import type { Undo } from "./port.ts";
import { UndoSchema } from "./records.ts";

type Kind = "open" | "changes" | "undo" | "phase";

export class Store {
  readonly home: string;
  readonly folder: string;
  readonly records: string;
  readonly mirrors: string;
  readonly scratches: string;

  constructor(home: string, scratch: string | undefined) {
    this.home = home;
    this.scratches = join(home, "checkpoints", "scratch");
    this.folder =
      scratch === undefined
        ? join(home, "checkpoints", "v1")
        : join(this.scratches, `${process.pid}.${asName(scratch)}`);
    this.records = join(this.folder, "records");
    this.mirrors = join(this.folder, "mirrors");
  }

  pathOf(id: string, kind: Kind): string {
    return join(this.records, `${asName(id)}.${kind}`);
  }

  newPack(id: string): string {
    return join(this.records, `${asName(id)}.${randomHex(8)}.pack`);
  }

  undoOf(turnId: string): Undo | undefined {
    const id = readRecord(this.pathOf(turnId, "undo"), v.string());
    return id === undefined ? undefined : readRecord(this.pathOf(id, "phase"), UndoSchema);
  }

  undosOf(turnIds: readonly string[]): Undo[] {
    const undos = turnIds.flatMap((turnId) => this.undoOf(turnId) ?? []);
    return [...new Map(undos.map((undo) => [undo.id, undo])).values()].sort((a, b) => (a.id < b.id ? -1 : 1));
  }
}

/** An id comes from a rollout, which may hold anything. */
export function asName(id: string): string {
  return id.replace(/[^A-Za-z0-9-]/g, (character) => `_${character.charCodeAt(0)}_`);
}

/** Undefined if the file is missing or empty. */
export function readRecord<Output>(
  path: string,
  schema: v.GenericSchema<unknown, Output>,
): Output | undefined {
  const text = readIfThere(path);
  return text ? parseRecord(text, schema, path) : undefined;
}

export function parseRecord<Output>(
  text: string,
  schema: v.GenericSchema<unknown, Output>,
  path: string,
): Output {
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), text);
  if (parsed.success) return parsed.output;
  throw new TiroError(`The checkpoint record ${path} is damaged. Empty that file to go on without it.`);
}

/** Undefined if what `read` reads is damaged. */
export function ifSound<Output>(read: () => Output): Output | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export function readIfThere(path: string): string | undefined {
  try {
    return existsSync(path) ? readLimited(path, MAX_RECORD_MIB).toString() : undefined;
  } catch (error) {
    if (isMissing(error)) return undefined;
    if (errorCode(error)) throw error;
    throw new TiroError(
      `Cannot read the checkpoint record ${path}: ${describeError(error)}. Remove it to go on.`,
    );
  }
}

/** The record appears whole or not at all. It does not wait for the disk, since a turn waits for it. Returns its length. */
export function writeQuickly(path: string, record: unknown): number {
  const staging = `${path}.${randomHex(8)}.tmp`;
  const text = JSON.stringify(record);
  writeFileSync(staging, text, { mode: PRIVATE_FILE });
  renameSync(staging, path);
  return text.length;
}

/** Nobody waits for this. What a power cut damages first fails its hash, and is never restored. */
export function flushInBackground(paths: readonly string[]): void {
  for (const path of paths) {
    const fd = openSync(path, "r+");
    fsync(fd, () => closeSync(fd));
  }
}
