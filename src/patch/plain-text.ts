import { BOM, decodeWithLatin1, type EncodedText, isUtf16, readEncoded, UTF8_SEQUENCE } from "./encoding.ts";

const BINARY_PROBE_CHARACTERS = 8000;

/** Puts `text` in place of what lies from `start` up to, but not including, `end`. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

/** A file as one plain string, and the means to change parts of it and no other byte. */
export class PlainText {
  /** It has no byte-order mark, its lines end in LF, and bytes that are not UTF-8 read as Latin-1. */
  readonly text: string;
  readonly #encoded: EncodedText;
  readonly #isUtf16: boolean;
  /** A lone CR ends lines only in a file with no LF. */
  readonly #lineEnds: RegExp;

  constructor(bytes: Buffer) {
    this.#encoded = readEncoded(bytes);
    this.#isUtf16 = isUtf16(bytes);
    const { units, text, hasInvalidBytes } = this.#encoded;
    this.#lineEnds = units.includes("\n") ? /\r?\n/g : /\r/g;
    this.text = (hasInvalidBytes ? decodeWithLatin1(units) : text).replace(this.#lineEnds, "\n");
  }

  get isBinary(): boolean {
    return this.text.slice(0, BINARY_PROBE_CHARACTERS).includes("\0");
  }

  get hasInvalidBytes(): boolean {
    return this.#encoded.hasInvalidBytes;
  }

  lines(): string[] {
    const lines = this.text.split(/\n/);
    if (lines.at(-1) === "") lines.pop();
    return lines;
  }

  /** The splices must be in order and must not overlap. */
  rewrite(splices: readonly Splice[]): Buffer {
    const { units, toBytes } = this.#encoded;
    const unitOffset = this.#unitOffsets();
    const lineEndAt = this.#nearestLineEnds();
    const pieces: string[] = [];
    let next = 0;
    for (const splice of splices) {
      const { start, end, text } = this.#narrow(splice);
      const [from, to] = [unitOffset(start), unitOffset(end)];
      const replacedEnds = units.slice(from, to).match(this.#lineEnds) ?? [];
      pieces.push(units.slice(next, from), this.#encode(text, replacedEnds, lineEndAt(to)));
      next = to;
    }
    return toBytes(pieces.join("") + units.slice(next));
  }

  /** Leaves out what the old and the new text share at either end, so that those bytes are not rewritten. */
  #narrow({ start, end, text: given }: Splice): Splice {
    const repeatsBom = this.#encoded.hasBom && start === 0 && given.startsWith(BOM);
    const text = repeatsBom ? given.slice(1) : given;
    const shortest = Math.min(end - start, text.length);
    let head = 0;
    while (head < shortest && text[head] === this.text[start + head]) head++;
    if (head > 0 && /[\ud800-\udbff]/.test(text.charAt(head - 1))) head--;
    let tail = 0;
    while (head + tail < shortest && text.at(-1 - tail) === this.text[end - 1 - tail]) tail++;
    if (/[\udc00-\udfff]/.test(text.charAt(text.length - tail))) tail--;
    return { start: start + head, end: end - tail, text: text.slice(head, text.length - tail) };
  }

  /** Each new line ends as the one that it replaces did. A CRLF that is spelt out stays. */
  #encode(text: string, replacedEnds: readonly string[], otherEnd: string): string {
    let line = 0;
    return this.#encoded.toUnits(text).replace(/\r?\n/g, (given) => {
      const inherited = replacedEnds[line++] ?? otherEnd;
      return given === "\n" ? inherited : given;
    });
  }

  /** Turns rising offsets in the text into offsets in the file's units. */
  #unitOffsets(): (offset: number) => number {
    const pattern = this.#isUtf16 ? /\r\n/g : new RegExp(`\r\n|${UTF8_SEQUENCE.source}`, "g");
    const longRuns = this.#encoded.units.matchAll(pattern);
    let run = longRuns.next().value;
    let surplus = 0;
    return (offset) => {
      for (; run && run.index < offset + surplus; run = longRuns.next().value) {
        surplus += run[0].length - (run[0] === "\r\n" ? 1 : decodeWithLatin1(run[0]).length);
      }
      return offset + surplus;
    };
  }

  /** Gives the end of the line at each rising unit offset. A last line that has none borrows the one above. */
  #nearestLineEnds(): (offset: number) => string {
    const ends = this.#encoded.units.matchAll(this.#lineEnds);
    let nearest = ends.next().value;
    return (offset) => {
      while (nearest && nearest.index < offset) {
        const following = ends.next().value;
        if (!following) break;
        nearest = following;
      }
      return nearest?.[0] ?? "\n";
    };
  }
}
