// The dialogs that are open, and when the top one may take keys.
import type { Context } from "../keys/actions.ts";
import type { Press } from "../keys/keymap.ts";

/** A dialog that opens by itself takes no key until it has been in view, and typing has paused, this long. */
const GUARD = { inViewMs: 300, pauseMs: 1000 };

export interface Dialog {
  readonly isFullScreen?: boolean;
  /** Those of a text field, unless it names others. */
  readonly contexts?: readonly Context[];
  render(width: number, height: number, isReady: boolean): string[];
  key(key: Press): void;
}

export interface Opening {
  /** Set when the user did not ask for the dialog, and so may be typing something else. */
  readonly isUnasked?: boolean;
  /** Closes it with no answer. */
  readonly signal?: AbortSignal;
}

export interface OpenDialog {
  readonly dialog: Dialog;
  readonly isUnasked: boolean;
  /** While it takes no key. The time starts to run with its first frame. */
  guard: "unseen" | NodeJS.Timeout | undefined;
}

export class DialogStack {
  readonly #entries: OpenDialog[] = [];
  readonly #onChange: () => void;
  #lastTypedAt = Number.NEGATIVE_INFINITY;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  get top(): OpenDialog | undefined {
    return this.#entries.at(-1);
  }

  get count(): number {
    return this.#entries.length;
  }

  open<Result>(
    make: (close: (result?: Result) => void) => Dialog,
    { isUnasked = false, signal }: Opening,
  ): Promise<Result | undefined> {
    if (signal?.aborted) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const close = (result?: Result): void => {
        signal?.removeEventListener("abort", withdraw);
        this.#remove(entry);
        resolve(result);
      };
      const withdraw = (): void => close();
      const entry: OpenDialog = { dialog: make(close), isUnasked, guard: isUnasked ? "unseen" : undefined };
      signal?.addEventListener("abort", withdraw);
      this.#entries.push(entry);
      this.#onChange();
    });
  }

  /** Says after each key whether more typing is likely to follow. */
  noteTyping(goesOn: boolean): void {
    this.#lastTypedAt = goesOn ? performance.now() : Number.NEGATIVE_INFINITY;
  }

  /** Starts the top one's wait, or starts it again. */
  guard(): void {
    const entry = this.top;
    if (!entry) return;
    clearTimeout(entry.guard);
    const wait = Math.max(GUARD.inViewMs, this.#lastTypedAt + GUARD.pauseMs - performance.now());
    const lift = (): void => {
      if (entry.guard !== timer) return;
      entry.guard = undefined;
      this.#onChange();
    };
    // Keys that came while the process was busy are read first.
    const timer = setTimeout(() => setImmediate(lift), wait);
    entry.guard = timer;
  }

  #remove(entry: OpenDialog): void {
    clearTimeout(entry.guard);
    const index = this.#entries.indexOf(entry);
    if (index < 0) return;
    this.#entries.splice(index, 1);
    // The next key may still be meant for the dialog that has gone.
    const uncovered = index === this.#entries.length ? this.top : undefined;
    if (uncovered && (uncovered.isUnasked || entry.isUnasked)) uncovered.guard = "unseen";
    this.#onChange();
  }
}
