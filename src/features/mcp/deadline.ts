import { TiroError } from "../../base/errors.ts";
import { MAX_TIMER_MS } from "../../config/providers.ts";

/** A time limit that starts afresh with each sign of life, and stands still while the user is being asked. */
export class Deadline {
  readonly #controller = new AbortController();
  readonly #timer: NodeJS.Timeout;
  #holds = 0;

  /** `key` is the setting that it comes from. */
  constructor(seconds: number, key: string) {
    const expire = (): void => {
      if (this.#holds > 0) return;
      this.#controller.abort(
        new TiroError(`it gave no answer in ${seconds} s. If it is only slow, raise its ${key}`),
      );
    };
    this.#timer = setTimeout(expire, Math.min(seconds * 1000, MAX_TIMER_MS));
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  restart(): void {
    this.#timer.refresh();
  }

  async holdFor<Result>(work: Promise<Result>): Promise<Result> {
    this.#holds++;
    try {
      return await work;
    } finally {
      this.#holds--;
      this.restart();
    }
  }

  cancel(): void {
    clearTimeout(this.#timer);
  }
}
