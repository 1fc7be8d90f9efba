import { errorCode } from "../base/errors.ts";
import type { Homes } from "../config/config.ts";
import { fileLines } from "./file-lines.ts";
import { messageTextIn } from "./line-items.ts";
import { type RolloutFile, searchHome } from "./rollout-files.ts";
import { MAX_FORK_DEPTH, type StoredLine } from "./rollout-format.ts";
import { metaOf, parseLine } from "./rollout-reader.ts";

const SNIPPET_LENGTH = 200;

/** Spares parsing the lines that cannot hold a message. */
const MAY_MATTER = /"(session_meta|role|userMessage|UserMessage)"/;

export function wordsOf(text: string): string[] {
  return folded(text).split(/\s+/).filter(Boolean);
}

export function wordsMissingFrom(text: string, words: readonly string[]): string[] {
  const haystack = folded(text);
  return words.filter((word) => !haystack.includes(word));
}

/** Looks in what the user and the model said, and not in instructions, calls or their output. */
export function wordsMissingFromMessages(
  file: RolloutFile,
  homes: Homes,
  words: readonly string[],
): string[] {
  let missing = [...words];
  try {
    for (const line of linesWithMessages(file.path, homes, Number.POSITIVE_INFINITY, 0)) {
      missing = wordsMissingFrom(messageTextIn(line), missing);
      if (missing.length === 0) break;
    }
  } catch (error) {
    if (!errorCode(error)) throw error;
  }
  return missing;
}

/** The text around the first of `words` that a message has, on one line. */
export function snippetOf(path: string, homes: Homes, words: readonly string[]): string | undefined {
  try {
    for (const line of linesWithMessages(path, homes, Number.POSITIVE_INFINITY, 0)) {
      const text = messageTextIn(line).normalize();
      const haystack = folded(text);
      const at = words.map((word) => haystack.indexOf(word)).find((index) => index !== -1);
      if (at === undefined) continue;
      const around = text.slice(Math.max(at - SNIPPET_LENGTH / 4, 0)).slice(0, SNIPPET_LENGTH);
      // A cut can leave half of a character.
      return around.replace(/\p{Cs}/gu, "").replace(/\s+/g, " ");
    }
  } catch (error) {
    if (!errorCode(error)) throw error;
  }
  return undefined;
}

function* linesWithMessages(path: string, homes: Homes, end: number, depth: number): Generator<StoredLine> {
  for (const { text } of fileLines(path)) {
    const line = MAY_MATTER.test(text) ? parseLine(text) : undefined;
    if (!line) continue;
    const base = line.type === "session_meta" ? metaOf(line)?.history_base : undefined;
    const parent = base && depth < MAX_FORK_DEPTH && searchHome(homes.codex, false, base.thread_id);
    if (parent)
      yield* linesWithMessages(parent.path, homes, Math.min(base.end_ordinal_exclusive, end), depth + 1);
    if (Number(line.ordinal) >= end) return;
    yield line;
  }
}

function folded(text: string): string {
  return text.normalize().toLowerCase();
}
