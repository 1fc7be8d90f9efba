const MAX_IN_A_ROW = 3;
const MAX_IN_WINDOW = 10;
const WINDOW = 50;

/** Counts one turn's denials. A failed review is not passed in, so it neither counts nor resets the count. */
export class CircuitBreaker {
  readonly #wereDenied: boolean[] = [];

  /** Returns why the turn must end, if it must. */
  count(isDenied: boolean): string | undefined {
    this.#wereDenied.push(isDenied);
    const denialsAmongLast = (count: number): number => this.#wereDenied.slice(-count).filter(Boolean).length;
    if (denialsAmongLast(MAX_IN_A_ROW) === MAX_IN_A_ROW) return `${MAX_IN_A_ROW} actions in a row`;
    return denialsAmongLast(WINDOW) >= MAX_IN_WINDOW
      ? `${MAX_IN_WINDOW} of the last ${WINDOW} actions`
      : undefined;
  }
}
