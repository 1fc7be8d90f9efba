import * as v from "valibot";
import { describeError, errorCode, TiroError } from "../base/errors.ts";
import { isTable } from "../config/toml.ts";
import { parseJson } from "../model/json.ts";
import { COMPRESSED_ENDING } from "./compressed.ts";
import { type FileLine, fileBatches, readTextAt } from "./file-lines.ts";
import {
  isCompaction,
  LINE_TYPES,
  ROLLOUT_FORMAT,
  type SessionMeta,
  SessionMetaSchema,
  type StoredLine,
} from "./rollout-format.ts";

const RECORD_START = '{"timestamp":"';
const SHOWN_COMMAND =
  /^{"timestamp":"[^"]*","type":"tiro_item","payload":{"turnId":"[^"]*","item":{"type":"commandExecution"/;
const DECISION = /^{"timestamp":"[^"]*","type":"tiro_decision"/;
const MAX_LISTED = 10;

export interface Rollout {
  readonly meta: SessionMeta;
  /** Every line but `session_meta`. Bulky ones before the last compaction are outlines: see `whole`. */
  readonly lines: readonly StoredLine[];
  readonly warnings: readonly string[];
}

interface Place {
  readonly position: number;
  readonly offset: number;
  readonly length: number;
}

/** With `prompt`, the decisions and the commands as the user saw them are left out. They are half the file. */
export type Need = "all" | "prompt";

export function readRollout(path: string, need: Need = "all"): Rollout {
  const { lines, damaged } = reading(path, () => readLines(path, need));
  const meta = metaOf(lines.find((line) => line.type === "session_meta"));
  if (!meta)
    throw new TiroError(`${path} has no readable session_meta line, so it cannot be opened as a thread.`);
  checkFormat(meta.tiro_format, path);

  const unknown = [...new Set(lines.map(({ type }) => type))].filter((type) => !LINE_TYPES.has(type));
  const warnings = [
    damaged.length > 0 && `Skipped damaged text in ${path} (line ${some(damaged)}).`,
    unknown.length > 0 && `Skipped lines of an unknown type in ${path} (${some(unknown)}).`,
  ].flatMap((warning) => (warning ? `${warning} The rest of the thread is whole.` : []));
  return { meta, lines: lines.filter((line) => line.type !== "session_meta"), warnings };
}

export function checkFormat(format: number | undefined, path: string): void {
  if ((format ?? 0) <= ROLLOUT_FORMAT) return;
  throw new TiroError(`${path} was written by a newer Tiro (format ${format}). Upgrade Tiro to open it.`);
}

/** The line itself, read again if only its outline was kept. */
export function whole(line: StoredLine): StoredLine {
  if (!line.storedAt) return line;
  const { path, offset, length } = line.storedAt;
  const text = reading(path, () => readTextAt(path, offset, length));
  const found = parseLine(text) ?? parseAfterTear(text);
  if (!found) throw new TiroError(`${path} was changed while it was being read. Try again.`);
  return found;
}

function readLines(path: string, need: Need): { lines: StoredLine[]; damaged: number[] } {
  const lines: StoredLine[] = [];
  const damaged: number[] = [];
  const inWindow: Place[] = [];
  const canReadAgain = !path.endsWith(COMPRESSED_ENDING);
  let number = 0;
  const take = ({ text, offset, length }: FileLine): void => {
    number++;
    if (need === "prompt" && isOnlyShown(text)) return;
    const intact = parseLine(text);
    if (!intact && text.trim() !== "") damaged.push(number);
    const line = intact ?? parseAfterTear(text);
    if (!line) return;
    if (canReadAgain && isCompaction(line)) keepOutlines(lines, inWindow.splice(0), path);
    inWindow.push({ position: lines.length, offset, length });
    lines.push(line);
  };
  for (const batch of fileBatches(path)) batch.forEach(take);
  return { lines, damaged };
}

/** Not if it is torn: that is reported, and another record may lie behind it. */
function isOnlyShown(text: string): boolean {
  const isWhole = SHOWN_COMMAND.test(text)
    ? text.endsWith("}}}")
    : DECISION.test(text) && text.endsWith("}}");
  return isWhole && !text.includes(RECORD_START, 1);
}

/** Memory must not grow with what was compacted away. A rewind or an export can still get at it. */
function keepOutlines(lines: StoredLine[], places: readonly Place[], path: string): void {
  for (const { position, offset, length } of places) {
    const line = lines[position];
    const payload = line && outlineOf(line);
    if (!payload) continue;
    lines[position] = { type: line.type, ordinal: line.ordinal, payload, storedAt: { path, offset, length } };
  }
}

/** Undefined for a line that is kept as it is. */
function outlineOf(line: StoredLine): StoredLine["payload"] | undefined {
  const { type, payload } = line;
  if (type === "session_meta" || type === "tiro_state") return undefined;
  if (type === "event_msg")
    return payload.type === "item_completed" || payload.info ? { type: payload.type, info: true } : undefined;
  if (type === "tiro_item") return isFileChange(payload) ? { item: { type: "fileChange" } } : {};
  return isCompaction(line) ? { replacement_history: [] } : {};
}

// These two run on each line of a thread that is resumed, where a schema would cost as much as the parsing.
export function isFileChange({ item }: StoredLine["payload"]): boolean {
  return isTable(item) && item.type === "fileChange";
}

function isLine(line: unknown): line is StoredLine {
  if (!isTable(line) || typeof line.type !== "string" || !isTable(line.payload)) return false;
  return !("storedAt" in line) && isScalar(line.timestamp) && isScalar(line.ordinal);
}

function isScalar(value: unknown): boolean {
  return typeof value !== "object" || value === null;
}

export function parseLine(text: string): StoredLine | undefined {
  const line = parseJson(text);
  return isLine(line) ? line : undefined;
}

/** A writer that did not notice a torn line has put its next record right behind it. */
function parseAfterTear(text: string): StoredLine | undefined {
  return parseLine(text.slice(Math.max(text.lastIndexOf(RECORD_START), 0)));
}

export function metaOf(line: StoredLine | undefined): SessionMeta | undefined {
  const parsed = v.safeParse(SessionMetaSchema, line?.type === "session_meta" && line.payload);
  return parsed.success ? parsed.output : undefined;
}

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!errorCode(error)) throw error;
    throw new TiroError(`Cannot read the thread at ${path}: ${describeError(error)}.`);
  }
}

function some(values: readonly (string | number)[]): string {
  return values.slice(0, MAX_LISTED).join(", ") + (values.length > MAX_LISTED ? " and more" : "");
}
