import { BOM, decodeWithLatin1, type EncodedText, readEncoded } from "./encoding.ts";

/** Replaces the lines from `start` up to, but not including, `end`. */
export interface LineEdit {
  readonly start: number;
  end: number;
  readonly added: string[];
}

/** A file as lines to match against, and the means to change some of them and no other byte. */
export class TextFile {
  /** As a reader sees them, without line ends. */
  readonly lines: readonly string[];
  readonly hasFinalNewline: boolean;
  readonly #encoded: EncodedText;
  /** A lone CR ends lines only in a file with no LF. */
  readonly #terminator: "\n" | "\r";
  /** The offset of each line in the file's units, as far as anyone has asked. */
  readonly #starts = [0];

  constructor(bytes: Buffer) {
    this.#encoded = readEncoded(bytes);
    const { text } = this.#encoded;
    this.#terminator = !text.includes("\n") && text.includes("\r") ? "\r" : "\n";
    // V8 splits on a pattern several times faster than on a string, where it interns every piece.
    const lines = text.split(this.#terminator === "\n" ? /\r?\n/ : /\r/);
    this.hasFinalNewline = lines.at(-1) === "";
    if (this.hasFinalNewline) lines.pop();
    this.lines = lines;
  }

  get hasInvalidBytes(): boolean {
    return this.#encoded.hasInvalidBytes;
  }

  /** A line with its invalid bytes read as Latin-1. */
  latin1Line(index: number): string {
    const line = this.lines[index] ?? "";
    if (!this.hasInvalidBytes || !line.includes("\ufffd")) return line;
    return decodeWithLatin1(this.#encoded.units.slice(this.#start(index), this.#contentEnd(index)));
  }

  /** The edits must be in order and must not overlap. */
  rewrite(edits: readonly LineEdit[], finalNewline: boolean): Buffer {
    const { units, hasBom, toUnits, toBytes } = this.#encoded;
    // Content and line ends alternate, so the last piece is always the final line end.
    const pieces: string[] = [];
    const keep = (from: number, to: number): void => {
      if (from < to)
        pieces.push(units.slice(this.#start(from), this.#contentEnd(to - 1)), this.#lineEnd(to - 1));
    };

    let next = 0;
    for (const { start, end, added } of edits) {
      keep(next, start);
      for (const [offset, line] of added.entries()) {
        const repeatsBom = hasBom && pieces.length === 0 && line.startsWith(BOM);
        // The line that this one replaces, or else the one above it.
        const neighbour = Math.max(0, Math.min(start + offset, end - 1));
        pieces.push(toUnits(repeatsBom ? line.slice(1) : line), this.#lineEnd(neighbour));
      }
      next = end;
    }
    keep(next, this.lines.length);
    if (!finalNewline) pieces.pop();
    return toBytes(pieces.join(""));
  }

  #start(index: number): number {
    const { units } = this.#encoded;
    if (index >= this.lines.length) return units.length;
    const starts = this.#starts;
    for (let line = starts.length - 1; line < index; line++) {
      // A line has at least as many units as characters, and most have no more.
      let end = (starts[line] ?? 0) + (this.lines[line]?.length ?? 0);
      while (units[end] !== this.#terminator) end++;
      starts[line + 1] = end + 1;
    }
    return starts[index] ?? units.length;
  }

  #contentEnd(index: number): number {
    return this.#start(index + 1) - this.#ownLineEnd(index).length;
  }

  #ownLineEnd(index: number): string {
    const { units } = this.#encoded;
    const end = this.#start(index + 1);
    if (units.endsWith("\r\n", end)) return "\r\n";
    return units.endsWith(this.#terminator, end) ? this.#terminator : "";
  }

  /** A last line that has none borrows the one above. */
  #lineEnd(index: number): string {
    return this.#ownLineEnd(index) || this.#ownLineEnd(index - 1) || "\n";
  }
}
