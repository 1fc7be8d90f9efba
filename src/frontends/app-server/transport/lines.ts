const NEWLINE = 0x0a;

export interface LineReader {
  line(text: string): void;
  /** Called as soon as a line passes the limit. The rest of that line is skipped. */
  tooLong(): void;
}

/** Splits on the newline byte only, since JSON text may hold other line breaks, such as U+2028. */
export class LineSplitter {
  readonly #maxBytes: number;
  readonly #reader: LineReader;
  #parts: Buffer[] = [];
  #length = 0;

  constructor(maxBytes: number, reader: LineReader) {
    this.#maxBytes = maxBytes;
    this.#reader = reader;
  }

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      this.#add(chunk.subarray(start, end));
      this.endLine();
      start = end + 1;
    }
    this.#add(chunk.subarray(start));
  }

  endLine(): void {
    const text = Buffer.concat(this.#parts).toString();
    this.#parts = [];
    this.#length = 0;
    if (/\S/.test(text)) this.#reader.line(text);
  }

  #add(part: Buffer): void {
    if (this.#length > this.#maxBytes) return;
    this.#length += part.length;
    this.#parts.push(part);
    if (this.#length <= this.#maxBytes) return;
    this.#parts = [];
    this.#reader.tooLong();
  }
}
