import type { Exporter } from "./exporter.ts";

const DELAY_MS = 5000;
const LARGEST_BATCH = 512;

/** Holds items for a few seconds, so that a busy turn makes few requests. */
export class Outbox<Item, Batch> {
  readonly #exporter: Exporter<Batch>;
  readonly #pack: (items: Item[]) => Batch;
  readonly #items: Item[] = [];
  #timer: NodeJS.Timeout | undefined;

  constructor(exporter: Exporter<Batch>, pack: (items: Item[]) => Batch) {
    this.#exporter = exporter;
    this.#pack = pack;
  }

  add(item: Item): void {
    if (this.#items.push(item) >= LARGEST_BATCH) this.#send();
    else this.#timer ??= setTimeout(() => this.#send(), DELAY_MS).unref();
  }

  close(): Promise<void> {
    this.#send();
    return this.#exporter.shutdown();
  }

  #send(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#items.length > 0) this.#exporter.export(this.#pack(this.#items.splice(0)), () => {});
  }
}
