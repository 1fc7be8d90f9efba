const NEWLINE = 0x0a;

export interface LineListener {
  onLine(line: Buffer): void;
  /** A line has passed the limit. The rest of it is dropped. */
  onOverflow(): void;
}

/** Splits a stream on the newline byte alone, in bounded memory. */
export class LineSplitter {
  readonly #maxBytes: number;
  readonly #listener: LineListener;
  #parts: Buffer[] = [];
  #bytes = 0;

  constructor(maxBytes: number, listener: LineListener) {
    this.#maxBytes = maxBytes;
    this.#listener = listener;
  }

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      this.#keep(chunk.subarray(start, end));
      this.endLine();
      start = end + 1;
    }
    this.#keep(chunk.subarray(start));
  }

  #keep(part: Buffer): void {
    if (this.#bytes > this.#maxBytes) return;
    this.#bytes += part.length;
    this.#parts.push(part);
    if (this.#bytes <= this.#maxBytes) return;
    this.#parts = [];
    this.#listener.onOverflow();
  }

  /** Also for a stream that ends without a newline. */
  endLine(): void {
    const line = this.#bytes > this.#maxBytes ? undefined : Buffer.concat(this.#parts);
    this.#parts = [];
    this.#bytes = 0;
    if (line) this.#listener.onLine(line);
  }
}
