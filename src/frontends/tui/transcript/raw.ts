// Items as they were written, with no margin and no wrapping, so that they can be copied from the screen.
import type { Item } from "../../../protocol/items.ts";
import { printableOutput } from "../../terminal-text.ts";
import { safe } from "../layout.ts";
import { TINTS } from "../style.ts";
import { moreLines, type View } from "./cell.ts";
import { commandLines } from "./command.ts";
import { typedText } from "./items.ts";

const MAX_OUTPUT_LINES = 1000;

/** Undefined for an item that has no text to copy. */
export function rawLines(item: Item, view: View): string[] | undefined {
  if (item.type === "agentMessage" || item.type === "plan") return linesOf(item.text);
  if (item.type === "userMessage") return linesOf(typedText(item.content)).map((line) => TINTS.user + line);
  if (item.type !== "commandExecution") return undefined;
  const output = linesOf(item.aggregatedOutput ?? "", printableOutput);
  const hidden = output.length - MAX_OUTPUT_LINES;
  return [
    ...commandLines({ ...item, aggregatedOutput: null }, view),
    ...output.slice(0, MAX_OUTPUT_LINES),
    ...(hidden > 0 ? [moreLines(hidden)] : []),
  ];
}

function linesOf(text: string, clean = (line: string): string => line): string[] {
  const trimmed = text.trimEnd();
  return trimmed === "" ? [] : trimmed.split(/\r?\n/).map((line) => safe(clean(line)));
}
