// The index: a header, and then each rollout's head as it was at one moment, newest first. It is only ever replaced whole.
import {
  closeSync,
  constants,
  fstatSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { errorCode } from "../base/errors.ts";
import { randomHex } from "../base/ids.ts";
import { makePrivateFolder, PRIVATE_FILE } from "../base/private-files.ts";
import { MAX_FILE_MIB } from "../base/read-limited.ts";
import type { Homes } from "../config/config.ts";
import { linesFrom } from "./file-lines.ts";
import { INDEX_NAME } from "./rollout-files.ts";
import { type Head, HeadSchema } from "./rollout-head.ts";

const INDEX_FORMAT = 1;
/** Some file systems round times to this. */
export const TIME_STEP_MS = 2000;

const FilesSchema = v.array(v.object({ id: v.string(), path: v.string(), isOwn: v.boolean() }));

const HeaderSchema = v.object({
  format: v.literal(INDEX_FORMAT),
  homes: v.object({ tiro: v.string(), codex: v.string() }),
  bodyBytes: v.number(),
  /** Whatever changed before this time is in the index. */
  takenAt: v.number(),
  /** When every file was last looked at. */
  sweptAt: v.number(),
  folders: v.array(v.string()),
  /** The threads that were open, and so may have grown since. */
  open: FilesSchema,
  /** Tiro's copies of Codex's threads. */
  copies: FilesSchema,
});

type Header = v.InferOutput<typeof HeaderSchema>;
export type IndexFacts = Omit<Header, "format" | "homes" | "bodyBytes">;

export class DamagedIndex extends Error {}

export class IndexFile {
  readonly facts: IndexFacts;
  readonly #fd: number;
  readonly #bodyStart: number;

  private constructor(fd: number, facts: IndexFacts, bodyStart: number) {
    this.#fd = fd;
    this.facts = facts;
    this.#bodyStart = bodyStart;
  }

  /** Undefined if there is none that can be trusted. */
  static open(homes: Homes): IndexFile | undefined {
    let fd: number | undefined;
    try {
      fd = openSync(join(homes.tiro, INDEX_NAME), constants.O_RDONLY | constants.O_NONBLOCK);
      const [first] = linesFrom(fd);
      const header = parse(HeaderSchema, first?.text ?? "");
      const bodyStart = (first?.length ?? 0) + 1;
      const { size, mtimeMs } = fstatSync(fd);
      const isUntouched = size === bodyStart + header.bodyBytes && mtimeMs === sealOf(header);
      const isOurs = header.homes.tiro === homes.tiro && header.homes.codex === homes.codex;
      if (isUntouched && isOurs && header.takenAt <= Date.now()) return new IndexFile(fd, header, bodyStart);
    } catch (error) {
      if (!errorCode(error) && !(error instanceof DamagedIndex)) throw error;
    }
    if (fd !== undefined) closeSync(fd);
    return undefined;
  }

  /** With `mentioning`, it may pass over the heads that have no field with just that text. */
  *heads(mentioning?: string): Generator<Head> {
    if (mentioning === undefined || fstatSync(this.#fd).size > MAX_FILE_MIB * 2 ** 20) {
      for (const { text } of linesFrom(this.#fd, this.#bodyStart)) yield parse(HeadSchema, text);
      return;
    }
    const bytes = readFileSync(this.#fd);
    const wanted = Buffer.from(JSON.stringify(mentioning));
    for (let hit = bytes.indexOf(wanted, this.#bodyStart); hit !== -1; ) {
      const end = bytes.indexOf("\n", hit);
      yield parse(HeadSchema, bytes.toString("utf8", bytes.lastIndexOf("\n", hit) + 1, end));
      hit = bytes.indexOf(wanted, end);
    }
  }

  close(): void {
    closeSync(this.#fd);
  }
}

/** A home that cannot be written goes without. */
export function writeIndex(homes: Homes, facts: IndexFacts, heads: readonly Head[]): void {
  const body = heads.map((head) => `${JSON.stringify(head)}\n`).join("");
  const header: Header = { format: INDEX_FORMAT, homes, bodyBytes: Buffer.byteLength(body), ...facts };
  const path = join(homes.tiro, INDEX_NAME);
  const staging = `${path}.${randomHex(8)}.tmp`;
  try {
    makePrivateFolder(homes.tiro);
    try {
      writeFileSync(staging, `${JSON.stringify(header)}\n${body}`, { flag: "wx", mode: PRIVATE_FILE });
      utimesSync(staging, new Date(), new Date(sealOf(facts)));
      renameSync(staging, path);
    } finally {
      rmSync(staging, { force: true });
    }
  } catch (error) {
    if (!errorCode(error)) throw error;
  }
}

export function removeIndex(homes: Homes): void {
  rmSync(join(homes.tiro, INDEX_NAME), { force: true });
}

/** The time that the file is given, so that any later edit shows. */
function sealOf({ takenAt }: IndexFacts): number {
  return takenAt - (takenAt % TIME_STEP_MS);
}

function parse<Schema extends v.GenericSchema>(schema: Schema, text: string): v.InferOutput<Schema> {
  try {
    return v.parse(schema, JSON.parse(text));
  } catch {
    throw new DamagedIndex();
  }
}
