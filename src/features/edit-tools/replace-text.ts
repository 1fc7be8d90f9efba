// What an edit makes of a file's bytes. Each refusal tells the model what to send instead.
import { describeClosestLines } from "../../patch/closest-lines.ts";
import { loosen } from "../../patch/line-search.ts";
import { firstOccurrence, occurrences } from "../../patch/occurrences.ts";
import { PlainText } from "../../patch/plain-text.ts";
import { withContent } from "../../patch/with-content.ts";
import { ToolError } from "../../tools/tool.ts";
import { isNumberedFrom, lineNumbersAt, looksNumbered } from "./line-numbers.ts";

const MAX_LISTED_LINES = 10;
const MAX_GROWTH_MIB = 64;
/** A shorter text can be in a file by chance. */
const MIN_TELLING_LENGTH = 12;
const DROP_NUMBERS =
  "has line numbers, like `12| `, which are not part of the file. Send it again without them.";

export interface Replacement {
  readonly old_string: string;
  readonly new_string: string;
  readonly replace_all?: boolean;
}

/** `places` names the lines that matched. */
export function replaceText(
  file: PlainText,
  edit: Replacement,
  name: string,
): { bytes: Buffer; places: string } {
  const refusal = (advice: string): ToolError => new ToolError(`${name} was not changed: ${advice}`);
  // A CR before an LF is the model's copy of a line end, unless the file has a stray one there.
  const isLiteral = edit.old_string.includes("\r\n") && holds(file.text, edit.old_string);
  const withLf = (text: string): string => (isLiteral ? text : text.replaceAll("\r\n", "\n"));
  const oldText = withLf(edit.old_string);
  const newText = withLf(edit.new_string);
  const fault = findFault(oldText, newText);
  if (fault) throw refusal(fault);

  // Matches that overlap are as ambiguous as any others.
  const starts = findAll(file.text, oldText, edit.replace_all ? oldText.length : 1);
  if (starts.length === 0) throw refusal(explainMiss(file, oldText, newText));
  const lines = lineNumbersAt(file.text, starts);
  if (starts.length > 1 && !edit.replace_all) {
    throw refusal(
      `old_string matches ${listPlaces(lines)}. Add the lines around the one that you mean to both old_string ` +
        "and new_string, or set replace_all to true to change them all.",
    );
  }
  if (isNumberedFrom(newText, lines[0] ?? 1) && !looksNumbered(oldText)) {
    throw refusal(`new_string ${DROP_NUMBERS}`);
  }
  if (starts.length * (newText.length - oldText.length) > MAX_GROWTH_MIB * 2 ** 20) {
    throw refusal(
      `${starts.length} replacements would add over ${MAX_GROWTH_MIB} MiB. Use a longer old_string.`,
    );
  }

  const splices = starts.map((start) => ({ start, end: start + oldText.length, text: newText }));
  return { bytes: file.rewrite(splices), places: listPlaces(lines) };
}

/** A text file keeps its byte-order mark, encoding and line ends, none of which the model was shown. */
export function replaceContent(before: Buffer | undefined, content: string): Buffer {
  if (!before) return Buffer.from(content);
  const file = new PlainText(before);
  if (isNumberedFrom(content, 1) && !looksNumbered(file.text)) {
    throw new ToolError(`Nothing was written: content ${DROP_NUMBERS}`);
  }
  return withContent(before, content);
}

function findFault(oldText: string, newText: string): string | undefined {
  if (oldText === "") {
    return "old_string is empty. To insert text, put a neighbouring line in both old_string and new_string. To replace the whole file, use write_file.";
  }
  if (oldText === newText)
    return "old_string and new_string are the same. Put the changed text in new_string.";
  if (/\p{Surrogate}/u.test(`${oldText} ${newText}`))
    return "the text holds half of a character. Send it whole.";
  return undefined;
}

function findAll(text: string, wanted: string, step: number): number[] {
  const starts: number[] = [];
  for (const at of occurrences(text, wanted)) if (at >= (starts.at(-1) ?? -step) + step) starts.push(at);
  return starts;
}

function holds(text: string, wanted: string): boolean {
  return firstOccurrence(text, wanted) >= 0;
}

function listPlaces(lines: readonly number[]): string {
  if (lines.length === 1) return `line ${lines[0]}`;
  const distinct = [...new Set(lines)];
  const more = distinct.length > MAX_LISTED_LINES ? " and more" : "";
  const listed = distinct.slice(0, MAX_LISTED_LINES).join(", ");
  return `${lines.length} places, on ${distinct.length === 1 ? "line" : "lines"} ${listed}${more}`;
}

function explainMiss(file: PlainText, oldText: string, newText: string): string {
  if (looksNumbered(oldText)) return `old_string ${DROP_NUMBERS}`;
  const unescaped = oldText.replaceAll("\\n", "\n").replaceAll("\\t", "\t").replaceAll('\\"', '"');
  if (holds(file.text, unescaped)) {
    return "old_string is escaped twice: it has a backslash where the file has a line break, a tab or a quote. Escape old_string and new_string only once.";
  }

  const closest = describeClosestLines(file.lines(), oldText.replace(/\n$/, "").split("\n"), 0);
  return (
    `old_string is not in the file.${likelyCause(file.text, oldText, newText)}\n${closest}\n` +
    "Copy old_string exactly as the file has it now, without line numbers."
  );
}

function likelyCause(text: string, oldText: string, newText: string): string {
  const squeeze = (each: string): string => loosen(each).replace(/\s+/g, "");
  if (holds(squeeze(text), squeeze(oldText))) {
    return " It differs only in spaces, tabs, line breaks or the kind of quotes or dashes.";
  }
  const doneAt = newText.trim().length >= MIN_TELLING_LENGTH ? firstOccurrence(text, newText) : -1;
  if (doneAt < 0) return "";
  return ` new_string is already at line ${lineNumbersAt(text, [doneAt])[0]}, so this edit may have been made.`;
}
