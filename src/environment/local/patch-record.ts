// The record of a patch under way: patches/PID.BIRTH.ID in Tiro's home, with a line for each stage that it reached.
// Nothing is synced, since the kernel keeps what a killed process wrote.
import {
  appendFileSync,
  closeSync,
  constants,
  existsSync,
  openSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import * as v from "valibot";
import { once } from "../../base/async.ts";
import { describeError } from "../../base/errors.ts";
import { ancestors } from "../../base/paths.ts";
import { makePrivateFolder, PRIVATE_FILE } from "../../base/private-files.ts";
import { birthOf } from "../../base/process-birth.ts";
import { MAX_RECORD_MIB, readLimited } from "../../base/read-limited.ts";
import type { FileEdit } from "../environment.ts";
import type { Progress, Staged } from "./commit-edits.ts";
import { inspect } from "./fingerprint.ts";

const FORMAT = 1;

const absolutePaths = v.array(v.pipe(v.string(), v.check(isAbsolute)));
const RecordSchema = v.object({
  format: v.literal(FORMAT),
  id: v.pipe(v.string(), v.hexadecimal()),
  paths: absolutePaths,
  newFolders: absolutePaths,
  /** The fingerprints for each path. */
  staged: v.optional(v.array(v.object({ before: v.string(), after: v.string() }))),
  applied: v.optional(v.literal(true)),
});

export type PatchRecord = v.InferOutput<typeof RecordSchema>;

/** Undefined if the kill came before the first line was whole, and so before any write to the workspace. */
export function readPatchRecord(path: string): PatchRecord | undefined {
  const wholeLines = readLimited(path, MAX_RECORD_MIB).toString().split("\n").slice(0, -1);
  if (wholeLines.length === 0) return undefined;
  const lines = v.safeParse(v.array(v.pipe(v.string(), v.parseJson())), wholeLines);
  const record = v.safeParse(RecordSchema, lines.success ? Object.assign({}, ...lines.output) : undefined);
  if (record.success) return record.output;
  throw new Error("its record is damaged, or was written by a newer Tiro");
}

/** The start of the name of each record that this process owns. */
export function ownerName(): string {
  return `${process.pid}.${birthOf(process.pid)}`;
}

export function isOwnerGone(recordName: string): boolean {
  const [, pid, birth] = /^(\d+)\.([^.]+)\.[^.]+$/.exec(recordName) ?? [];
  return pid !== undefined && birthOf(Number(pid)) !== birth;
}

/** Records one patch after another. */
export class PatchRecorder implements Progress {
  readonly #folder: string;
  readonly #owner = once(ownerName);
  #path: string | undefined;

  constructor(folder: string) {
    this.#folder = folder;
  }

  begin(id: string, edits: readonly FileEdit[]): void {
    const paths = edits.map(({ path }) => path);
    const line = lineOf({ format: FORMAT, id, paths, newFolders: missingFoldersAbove(paths) });
    this.#path = join(this.#folder, `${this.#owner()}.${id}`);
    try {
      if (!existsSync(this.#folder)) makePrivateFolder(this.#folder);
      writeFileSync(this.#path, line, { flag: "wx", mode: PRIVATE_FILE });
    } catch {
      // An ephemeral thread may run on a home that takes no writes. A stored one has stopped by now.
      this.end();
    }
  }

  staged(steps: readonly Staged[]): void {
    const staged = steps.map(({ target, incoming }) => ({
      before: inspect(target).fingerprint,
      after: inspect(incoming).fingerprint,
    }));
    this.#append({ staged });
  }

  applied(): void {
    this.#append({ applied: true });
  }

  end(): void {
    try {
      if (this.#path) unlinkSync(this.#path);
    } catch {
      // The next start finds nothing to put back, and removes it.
    }
    this.#path = undefined;
  }

  /** It does not create the file. If a Tiro in another container took this one for dead, the patch must fail. */
  #append(fields: Partial<PatchRecord>): void {
    if (!this.#path) return;
    let fd: number | undefined;
    try {
      fd = openSync(this.#path, constants.O_WRONLY | constants.O_APPEND);
      appendFileSync(fd, lineOf(fields));
    } catch (error) {
      throw new Error(`the patch could not be recorded in ${this.#folder} (${describeError(error)})`);
    } finally {
      if (fd !== undefined) closeSync(fd);
    }
  }
}

function lineOf(fields: Partial<PatchRecord>): string {
  return `${JSON.stringify(fields)}\n`;
}

/** The innermost first. */
function missingFoldersAbove(paths: readonly string[]): string[] {
  const isMissing = (folder: string): boolean => !existsSync(folder);
  const parents = [...new Set(paths.map((path) => dirname(path)))].filter(isMissing);
  return [...new Set(parents.flatMap(ancestors))].filter(isMissing).sort((a, b) => b.length - a.length);
}
