const WINDOW_MS = 2000;
const REMINDERS = { quit: "Press ctrl+c again to quit", rewind: "Press esc again to rewind" };

type Purpose = keyof typeof REMINDERS;

/** For a key that acts only when it is pressed twice in a row. */
export class SecondPress {
  readonly #onLapse: () => void;
  #armed: Purpose | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(onLapse: () => void) {
    this.#onLapse = onLapse;
  }

  /** Says what a second press of the last key would do. */
  get reminder(): string | undefined {
    return this.#armed && REMINDERS[this.#armed];
  }

  /** Returns whether this press is the second. */
  press(purpose: Purpose): boolean {
    const isSecond = this.#armed === purpose;
    this.#armed = isSecond ? undefined : purpose;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.forget();
      this.#onLapse();
    }, WINDOW_MS);
    return isSecond;
  }

  forget(): void {
    this.#armed = undefined;
  }
}
