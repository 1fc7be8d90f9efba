// What has been imported, in imports.json in Tiro's home.
import { join } from "node:path";
import * as v from "valibot";
import { TiroError } from "../../base/errors.ts";
import { homeWriteError, writePrivateFile } from "../../base/private-files.ts";
import { readUserFile } from "../../config/toml.ts";
import type { ImportRecord } from "../../protocol/extensions/import.ts";

const FILE = "imports.json";
const VERSION = 1;
const MAX_RECORDS = 50;
const MAX_RECORD_BYTES = 256 * 1024;

const maybeText = v.nullable(v.string());
export const Recorded = v.object({
  id: v.string(),
  provider: maybeText,
  outcomes: v.array(
    v.object({
      kind: v.string(),
      project: maybeText,
      source: maybeText,
      target: maybeText,
      title: maybeText,
      error: maybeText,
    }),
  ),
});
const Stored = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    version: v.literal(VERSION),
    imports: v.array(v.object({ ...Recorded.entries, at: v.number() })),
  }),
);

export function readRecords(home: string): ImportRecord[] {
  const file = join(home, FILE);
  const text = readUserFile(file);
  if (text === undefined) return [];
  const { success, output } = v.safeParse(Stored, text);
  if (success) return output.imports;
  throw new TiroError(`${file} is damaged, or from a newer Tiro. Remove it, or upgrade Tiro.`);
}

export function addRecord(home: string, record: ImportRecord): void {
  if (Buffer.byteLength(JSON.stringify(record)) > MAX_RECORD_BYTES)
    throw new TiroError("The record of this import is larger than 256 KiB, so it is not kept.");
  const file = join(home, FILE);
  const imports = [record, ...readRecords(home)].slice(0, MAX_RECORDS);
  try {
    writePrivateFile(file, `${JSON.stringify({ version: VERSION, imports })}\n`);
  } catch (error) {
    throw homeWriteError(file, error);
  }
}
