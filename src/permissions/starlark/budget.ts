import { fail, StarlarkError } from "./errors.ts";

const MAX_STEPS = 5_000_000;
const MAX_DEPTH = 500;
const MAX_LENGTH = 100_000;

/** Bounds a program's time and memory. Whatever reads or makes a value pays a step for each of its elements. */
export class Budget {
  #steps = 0;
  #depth = 0;

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MAX_STEPS) fail(`the file takes more than ${MAX_STEPS} steps to evaluate`);
  }

  /** Pays for a value of this length, if possible before it is made. */
  allocate(length: number): void {
    if (length > MAX_LENGTH) fail(`a value is longer than ${MAX_LENGTH} elements`);
    this.spend(length);
  }

  /** One step, one level deeper. An error ends the program, so the depth needs no repair after one. */
  nested<T>(action: () => T): T {
    this.spend(1);
    if (++this.#depth > MAX_DEPTH) fail("calls, expressions or values are nested too deeply");
    const result = action();
    this.#depth--;
    return result;
  }

  /** The same for the code at offset `at`, which an error is blamed on unless it knows better. */
  step<T>(at: number, action: () => T): T {
    try {
      return this.nested(action);
    } catch (error) {
      if (error instanceof StarlarkError) error.at ??= at;
      throw error;
    }
  }
}
