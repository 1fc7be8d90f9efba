import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import * as v from "valibot";
import { describeError, TiroError } from "../base/errors.ts";
import { ROLLOUT_FORMAT, type SessionMeta, SessionMetaSchema, type StoredLine } from "./rollout-format.ts";

const NEWLINE = 0x0a;
const RECORD_START = '{"timestamp":"';
const MAX_META_BYTES = 512 * 1024;

export interface Rollout {
  readonly meta: SessionMeta;
  /** Every line but `session_meta`. */
  readonly lines: readonly StoredLine[];
  /** The numbers of the lines that were damaged, and so left out. */
  readonly damaged: readonly number[];
}

export function readRollout(path: string): Rollout {
  const lines: StoredLine[] = [];
  const damaged: number[] = [];
  let number = 0;
  for (const text of splitLines(readWhole(path))) {
    number++;
    const whole = parseLine(text);
    if (!whole && text.trim() !== "") damaged.push(number);
    // A writer that did not notice a torn line has put its next record right behind it.
    const line = whole ?? parseLine(text.slice(Math.max(text.lastIndexOf(RECORD_START), 0)));
    if (line) lines.push(line);
  }

  const meta = metaOf(lines.find((line) => line.type === "session_meta"));
  if (!meta)
    throw new TiroError(`${path} has no readable session_meta line, so it cannot be opened as a thread.`);
  if ((meta.tiro_format ?? 0) > ROLLOUT_FORMAT) {
    throw new TiroError(
      `${path} was written by a newer Tiro (format ${meta.tiro_format}). Upgrade Tiro to open it.`,
    );
  }
  return { meta, lines: lines.filter((line) => line.type !== "session_meta"), damaged };
}

export function damageWarnings({ damaged }: Rollout, path: string): string[] {
  if (damaged.length === 0) return [];
  const numbers = damaged.slice(0, 10).join(", ") + (damaged.length > 10 ? " and more" : "");
  return [`Skipped damaged text in ${path} (line ${numbers}). The rest of the thread is whole.`];
}

/** The first line alone; undefined if it cannot be read, or if nothing was ever said in the thread. */
export function readSessionMeta(path: string): SessionMeta | undefined {
  try {
    const fd = openSync(path, "r");
    const buffer = Buffer.allocUnsafe(MAX_META_BYTES);
    try {
      const head = buffer.subarray(0, readSync(fd, buffer));
      const [first = ""] = splitLines(head);
      const meta = metaOf(parseLine(first));
      return head.includes('"response_item"') || meta?.history_base ? meta : undefined;
    } finally {
      closeSync(fd);
    }
  } catch {
    return undefined;
  }
}

function readWhole(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new TiroError(`Cannot read the thread at ${path}: ${describeError(error)}.`);
  }
}

function* splitLines(bytes: Buffer): Generator<string> {
  for (let start = 0; start < bytes.length; ) {
    const newline = bytes.indexOf(NEWLINE, start);
    const end = newline === -1 ? bytes.length : newline;
    yield bytes.toString("utf8", start, end);
    start = end + 1;
  }
}

const LineSchema = v.object({ type: v.string(), payload: v.object({}) });

function parseLine(text: string): StoredLine | undefined {
  try {
    const line: unknown = JSON.parse(text);
    return v.is(LineSchema, line) ? line : undefined;
  } catch {
    return undefined;
  }
}

function metaOf(line: StoredLine | undefined): SessionMeta | undefined {
  const parsed = v.safeParse(SessionMetaSchema, line?.type === "session_meta" && line.payload);
  return parsed.success ? parsed.output : undefined;
}
