// A block of Markdown between two marks: code, a diagram, or a formula on lines of its own.
import { hang, wrap } from "../layout.ts";
import type { Rendering } from "./cell.ts";
import { drawFlowchart } from "./flowchart/draw.ts";
import { formula } from "./formula.ts";
import { Highlighter } from "./highlight.ts";

export const FENCE = /^( *)(`{3,}(?=[^`]*$)|~{3,})\s*([\w+#-]*)/;
const FORMULA_START = /^( *)(\$\$|\\\[) *$/;
/** A longer diagram or formula is shown as its source. */
const MAX_HELD_LINES = 80;

export interface Block {
  /** Returns the lines that `line` has finished. */
  push(line: string, width: number): string[];
  /** What it still holds, as source, with the line that is growing. */
  pending(width: number, partial?: string): string[];
  readonly isClosed: boolean;
}

export function openBlock(line: string, { mermaid, math }: Rendering): Block | undefined {
  const [, indent = "", marker, language = ""] = FENCE.exec(line) ?? [];
  if (marker) return new Fence(marker, indent.length, language, mermaid && language === "mermaid");
  return math && FORMULA_START.test(line) ? new Formula(line) : undefined;
}

export function indentOf(spaces: string | undefined, width: number): string {
  return spaces?.slice(0, Math.max(0, Math.floor(width / 2))) ?? "";
}

class Fence implements Block {
  isClosed = false;
  readonly #marker: string;
  readonly #indent: number;
  readonly #highlighter: Highlighter;
  /** Set while it may turn out to be a diagram. */
  #held: string[] | undefined;

  constructor(marker: string, indent: number, language: string, mayBeDiagram: boolean) {
    this.#marker = marker;
    this.#indent = indent;
    this.#highlighter = new Highlighter(language);
    this.#held = mayBeDiagram ? [] : undefined;
  }

  push(line: string, width: number): string[] {
    const trimmed = line.trim();
    this.isClosed = trimmed.startsWith(this.#marker) && /^(`+|~+)$/.test(trimmed);
    if (this.isClosed) return this.#diagram(width) ?? this.pending(width);
    if (!this.#held) return this.#code(line, width, "next");
    if (this.#held.push(line) <= MAX_HELD_LINES) return [];
    const source = this.pending(width);
    this.#held = undefined;
    return source;
  }

  pending(width: number, partial?: string): string[] {
    const lines = [...(this.#held ?? []), ...(partial === undefined ? [] : [partial])];
    return lines.flatMap((line) => this.#code(line, width, "peek"));
  }

  #diagram(width: number): string[] | undefined {
    return this.#held && drawFlowchart(this.#held, width - 2)?.map((line) => `  ${line}`);
  }

  /** Code has no border, so that it can be copied from the screen. */
  #code(line: string, width: number, method: "next" | "peek"): string[] {
    const code = line.slice(Math.min(this.#indent, line.length - line.trimStart().length));
    return hang(indentOf(" ".repeat(this.#indent + 2), width), this.#highlighter[method](code), width);
  }
}

class Formula implements Block {
  isClosed = false;
  readonly #lines: string[];

  constructor(opening: string) {
    this.#lines = [opening];
  }

  push(line: string, width: number): string[] {
    const ends = /^ *(\$\$|\\\]) *$/.test(line);
    const text = ends && formula(this.#lines.slice(1).join(" "));
    this.isClosed = this.#lines.push(line) > MAX_HELD_LINES || ends || line.trim() === "";
    if (text) return hang("  ", text, width);
    return this.isClosed ? this.pending(width) : [];
  }

  pending(width: number, partial?: string): string[] {
    return [...this.#lines, ...(partial === undefined ? [] : [partial])].flatMap((line) => wrap(line, width));
  }
}
