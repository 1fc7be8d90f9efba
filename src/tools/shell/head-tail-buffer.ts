export const KEPT_BYTES = 1024 * 1024;
const HALF = KEPT_BYTES / 2;

/** Keeps the start and the end of a stream, and counts what falls out between them. */
export class HeadTailBuffer {
  readonly #head: Buffer[] = [];
  #tail: Buffer[] = [];
  #tailBytes = 0;
  #totalBytes = 0;

  get totalBytes(): number {
    return this.#totalBytes;
  }

  get omittedBytes(): number {
    return Math.max(this.#totalBytes - KEPT_BYTES, 0);
  }

  append(chunk: Buffer): void {
    const roomInHead = Math.max(HALF - this.#totalBytes, 0);
    this.#totalBytes += chunk.length;
    if (roomInHead > 0) this.#head.push(chunk.subarray(0, roomInHead));
    if (chunk.length <= roomInHead) return;

    this.#tail.push(chunk.subarray(roomInHead));
    this.#tailBytes += chunk.length - roomInHead;
    // Trimming only now and then keeps the work linear, however small the chunks are.
    if (this.#tailBytes > 4 * HALF) {
      this.#tail = [this.#keptTail()];
      this.#tailBytes = HALF;
    }
  }

  /** What is kept, with `gap` where bytes were omitted. */
  bytes(gap = ""): Buffer {
    const between = this.omittedBytes > 0 ? [Buffer.from(gap)] : [];
    return Buffer.concat([...this.#head, ...between, this.#keptTail()]);
  }

  #keptTail(): Buffer {
    return Buffer.concat(this.#tail).subarray(-HALF);
  }
}
