import type { MessageEntry } from "../protocol/history.ts";
import type { Item, UserInput } from "../protocol/items.ts";

/** One thing, as the model and the front end get it. */
export interface Shown {
  readonly message: MessageEntry;
  readonly item: Item;
}

export interface Delivery {
  /** Empty where a front end has sent only its tool's output. */
  readonly input: readonly UserInput[];
  readonly shown: readonly Shown[];
}

/** The user's input that a turn has yet to show to the model. */
export class Inbox {
  #waiting: Delivery[] = [];
  #arrival = new AbortController();
  #isOpen = true;

  /** False once the turn has decided to end. */
  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** Aborts while input is waiting, so that a response that has not seen it is cut short. */
  get arrival(): AbortSignal {
    return this.#arrival.signal;
  }

  get waiting(): readonly Delivery[] {
    return this.#waiting;
  }

  add(delivery: Delivery): void {
    this.#waiting.push(delivery);
    this.#arrival.abort();
  }

  /** Cuts a response short, as input would. */
  nudge(): void {
    this.#arrival.abort();
  }

  forgetNudge(): void {
    if (this.#waiting.length === 0 && this.#arrival.signal.aborted) this.#arrival = new AbortController();
  }

  take(): Delivery | undefined {
    const next = this.#waiting.shift();
    if (this.#waiting.length === 0) this.#arrival = new AbortController();
    return next;
  }

  close(): void {
    this.#isOpen = false;
  }

  /** One step, so that no input can slip in between the last look and the end of the turn. */
  closeIfEmpty(): boolean {
    if (this.#waiting.length === 0) this.close();
    return !this.#isOpen;
  }
}
