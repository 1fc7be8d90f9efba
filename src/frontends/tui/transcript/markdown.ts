// Markdown as it streams. Each line is laid out once, when it ends, so a long answer costs no more as it grows.
import { hang, rule, safe, wrap } from "../layout.ts";
import { bold, cyan, dim, green, italic, type Style } from "../style.ts";
import { ALL_RENDERED, type Rendering, type View } from "./cell.ts";
import { type Block, FENCE, indentOf, openBlock } from "./fence.ts";
import { withFormulas } from "./formula.ts";
import { InlineStyler } from "./inline.ts";
import { isTableRule, tableLines } from "./table.ts";

/** A longer line is broken, and a longer table goes on under a new heading. */
const MAX_LINE_LENGTH = 4000;
const MAX_TABLE_ROWS = 100;

const HEADING = /^ {0,3}(#{1,6}) +(.*?)(?: +#+)?$/;
const RULE = /^ {0,3}([-*_])(?: *\1){2,} *$/;
const QUOTE = /^( *)> ?(.*)$/;
const LIST_ITEM = /^( *)([-*+]|\d{1,9}[.)]) +(?:\[([ xX])\] +)?(.*)$/;
const MAX_QUOTE_DEPTH = 5;

export class MarkdownStream {
  readonly #styler = new InlineStyler();
  readonly #rendering: Rendering;
  readonly #inline: Style = (text) => this.#styler.style(this.#rendering.math ? withFormulas(text) : text);
  #partial = "";
  #block: Block | undefined;
  /** The lines of what is, or may turn out to be, a table. */
  #table: string[] = [];
  #hasText = false;
  #owesBlank = false;

  constructor(rendering = ALL_RENDERED) {
    this.#rendering = rendering;
  }

  /** Returns the lines that `text` has finished. */
  push(text: string, width: number): string[] {
    const lines: string[] = [];
    let rest = this.#partial + text;
    for (let end = lineEnd(rest); end > 0; end = lineEnd(rest)) {
      lines.push(...this.#line(safe(rest.slice(0, end).replace(/\r?\n$/, "")), width));
      rest = rest.slice(end);
    }
    this.#partial = rest;
    return lines;
  }

  end(width: number): string[] {
    const last = this.#partial === "" ? [] : this.push("\n", width);
    return [...last, ...this.#spaced(this.#block?.pending(width) ?? this.#takeTable(width))];
  }

  /** How the unfinished part looks for now. */
  preview(width: number): string[] {
    const line = safe(this.#partial);
    let lines: string[] = [];
    if (this.#table.length > 0) lines = this.#heldLines(this.#table, width);
    else if (/^ *(`*|~*)$/.test(line) || FENCE.test(line)) lines = this.#block?.pending(width) ?? [];
    else lines = this.#block?.pending(width, line) ?? this.#prose(line, width);
    return this.#owesBlank && this.#hasText && lines.length > 0 ? ["", ...lines] : lines;
  }

  #line(line: string, width: number): string[] {
    if (this.#block) return this.#inBlock(line, this.#block, width);
    const [first, second] = this.#table;
    const continuesTable =
      first !== undefined && (second === undefined ? isTableRule(line) : line.includes("|"));
    if (!continuesTable) return [...this.#spaced(this.#takeTable(width)), ...this.#begin(line, width)];
    if (this.#table.length < MAX_TABLE_ROWS) {
      this.#table.push(line);
      return [];
    }
    const lines = this.#spaced(this.#heldLines(this.#table, width));
    this.#table = [...this.#table.slice(0, 2), line];
    this.#owesBlank = true;
    return lines;
  }

  #begin(line: string, width: number): string[] {
    this.#block = openBlock(line, this.#rendering);
    if (this.#block) return [];
    if (line.trim() === "") this.#owesBlank = true;
    else if (this.#rendering.tables && line.includes("|") && !LIST_ITEM.test(line)) this.#table = [line];
    else return this.#spaced(this.#prose(line, width));
    return [];
  }

  #inBlock(line: string, block: Block, width: number): string[] {
    const lines = block.push(line, width);
    if (block.isClosed) this.#block = undefined;
    return this.#spaced(lines);
  }

  #prose(line: string, width: number, depth = 0): string[] {
    const [, hashes, title = ""] = HEADING.exec(line) ?? [];
    if (hashes)
      return wrap(bold(hashes.length <= 2 ? cyan(this.#inline(title)) : this.#inline(title)), width);
    if (RULE.test(line)) return [rule(Math.min(width, 40))];
    const [, before, quoted] = QUOTE.exec(line) ?? [];
    if (quoted !== undefined && depth < MAX_QUOTE_DEPTH) {
      const bar = `${indentOf(before, width)}${dim("│")} `;
      return this.#prose(quoted, width - indentOf(before, width).length - 2, depth + 1).map(
        (row) => bar + italic(row),
      );
    }
    const [, indent, bullet, box, item = ""] = LIST_ITEM.exec(line) ?? [];
    if (bullet)
      return hang(
        `${indentOf(indent, width)}${this.#rendering.lists ? listMark(bullet, box) : writtenMark(bullet, box)} `,
        this.#inline(item),
        width,
      );
    return hang(indentOf(/^ */.exec(line)?.[0], width), this.#inline(line.trimStart()), width);
  }

  #takeTable(width: number): string[] {
    return this.#heldLines(this.#table.splice(0), width);
  }

  #heldLines(held: readonly string[], width: number): string[] {
    if (held.length > 1) return tableLines(held, width, this.#inline);
    return held.flatMap((line) => this.#prose(line, width));
  }

  /** Any number of blank lines become one, and none comes first or last. */
  #spaced(lines: string[]): string[] {
    if (lines.length === 0) return lines;
    const spaced = this.#owesBlank && this.#hasText ? ["", ...lines] : lines;
    this.#owesBlank = false;
    this.#hasText = true;
    return spaced;
  }
}

export function markdownLines(text: string, width: number, rendering?: Rendering): string[] {
  const stream = new MarkdownStream(rendering);
  return stream.push(text, width).concat(stream.end(width));
}

/** Markdown with the transcript's margin. */
export function answerLines(text: string, { width, rendering }: View): string[] {
  return markdownLines(text, width - 2, rendering).map((line) => line && `  ${line}`);
}

/** Just past the first line of `text`; 0 if that line may still grow. */
function lineEnd(text: string): number {
  const start = text.slice(0, MAX_LINE_LENGTH);
  const end = start.indexOf("\n") + 1;
  if (end > 0 || text.length <= MAX_LINE_LENGTH) return end;
  return start.lastIndexOf(" ") + 1 || MAX_LINE_LENGTH - (/[\ud800-\udbff]$/.test(start) ? 1 : 0);
}

function writtenMark(bullet: string, box: string | undefined): string {
  return box === undefined ? bullet : `${bullet} [${box}]`;
}

function listMark(bullet: string, box: string | undefined): string {
  if (box !== undefined) return box === " " ? dim("○") : green("✓");
  return dim(bullet.length === 1 ? "•" : bullet);
}
