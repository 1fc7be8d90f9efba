// `/copy`: the last answer, or one of its code blocks or quotations.
import { TiroError } from "../../../base/errors.ts";
import type { App } from "../app.ts";
import { choose } from "../dialogs/choice.ts";
import { plural } from "../format.ts";
import { excerpt, fit, safeLine } from "../layout.ts";
import { copyText } from "../terminal/clipboard.ts";
import { note } from "../transcript/cell.ts";

const PREVIEW_WIDTH = 40;
const FENCE = /^( *(?:[-*+] +|\d+[.)] +)?)(`{3,}(?=[^`]*$)|~{3,})\s*([\w+#-]*)/;
const QUOTE = /^ {0,3}> ?/;

interface Part {
  readonly name: string;
  readonly text: string;
}

export async function copy({ session, ui, transcript }: App, which: string): Promise<void> {
  if (!session.lastAnswer) throw new TiroError("There is no answer to copy yet.");
  const whole = { name: "last answer", text: session.lastAnswer };
  const parts = partsOf(whole.text);
  const options = [whole, ...parts].map((part) => ({
    label: part === whole ? "The whole answer" : fit(excerpt(part.text.trim()), PREVIEW_WIDTH),
    detail: part === whole ? "as Markdown" : `${safeLine(part.name)}, ${plural(lineCount(part), "line")}`,
    value: part,
  }));
  if (which !== "" && which !== "all")
    throw new TiroError('/copy takes "all", or nothing to offer the parts.');
  const asks = which === "" && parts.length > 0;
  const chosen = asks ? await choose(ui, { title: "Copy", options }) : whole;
  if (!chosen) return;
  copyText(ui.terminal, chosen.text);
  transcript.add(note(`Sent the ${chosen.name} to the clipboard`));
}

function lineCount({ text }: Part): number {
  return text.split("\n").length;
}

/** Each without the marks around it. */
export function partsOf(markdown: string): Part[] {
  const lines = markdown.split(/\r?\n/);
  const parts: Part[] = [];
  for (let row = 0; row < lines.length; ) {
    const found = codeAt(lines, row) ?? quotationAt(lines, row);
    if (found?.text.trim()) parts.push({ name: found.name, text: found.text });
    row = found?.next ?? row + 1;
  }
  return parts;
}

function codeAt(lines: readonly string[], row: number): (Part & { next: number }) | undefined {
  const [, lead = "", marker, language] = FENCE.exec(lines[row] ?? "") ?? [];
  if (!marker) return undefined;
  const closes = (line: string): boolean => line.startsWith(marker) && /^(`+|~+)$/.test(line);
  const end = endOfRun(lines, row + 1, (line) => !closes(line.trim()));
  const indent = new RegExp(`^ {0,${lead.length}}`);
  const code = lines.slice(row + 1, end).map((line) => line.replace(indent, ""));
  return { name: `${language} code`.trim(), text: code.join("\n"), next: end + 1 };
}

function quotationAt(lines: readonly string[], row: number): (Part & { next: number }) | undefined {
  const next = endOfRun(lines, row, (line) => QUOTE.test(line));
  const quoted = lines.slice(row, next).map((line) => line.replace(QUOTE, ""));
  return next > row ? { name: "quotation", text: quoted.join("\n"), next } : undefined;
}

function endOfRun(lines: readonly string[], first: number, belongs: (line: string) => boolean): number {
  let row = first;
  while (row < lines.length && belongs(lines[row] ?? "")) row++;
  return row;
}
