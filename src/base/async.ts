/** Runs `create` on the first call, and gives every call its result. */
export function once<T>(create: () => T): () => T {
  let created: { value: T } | undefined;
  return () => {
    created ??= { value: create() };
    return created.value;
  };
}

/** Resolves when `promise` settles, `ms` pass or `signal` aborts, whichever is first. */
export function waitAtMost(ms: number, promise: Promise<unknown>, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const finish = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", finish);
      resolve();
    };
    const timer = setTimeout(finish, ms);
    signal?.addEventListener("abort", finish);
    promise.then(finish, finish);
    if (signal?.aborted) finish();
  });
}

/** Waits for `promise`, but throws the signal's reason as soon as it aborts. */
export function abortable<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal.reason);
    signal.addEventListener("abort", onAbort);
    void promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", onAbort));
    if (signal.aborted) onAbort();
  });
}

/** A queue with one reader, who waits while it is empty. */
export class AsyncQueue<T> implements AsyncIterable<T> {
  #values: T[] = [];
  #ended = false;
  #wake: (() => void) | undefined;

  push(value: T): void {
    this.#values.push(value);
    this.#wake?.();
  }

  /** The reader stops once it has read what is queued. */
  end(): void {
    this.#ended = true;
    this.#wake?.();
  }

  async *[Symbol.asyncIterator](): AsyncIterator<T> {
    while (this.#values.length > 0 || !this.#ended) {
      if (this.#values.length === 0) {
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
      }
      yield* this.#values.splice(0);
    }
  }
}

/** Swallows the error by which `signal` ended some work, and throws any other. */
export function unlessAborted(error: unknown, signal: AbortSignal): undefined {
  if (signal.aborted && error === signal.reason) return undefined;
  throw error;
}
