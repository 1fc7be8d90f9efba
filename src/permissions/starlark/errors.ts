/** A fault in a program. `at` is an offset into its text; the evaluator fills it in where it is missing. */
export class StarlarkError extends Error {
  at: number | undefined;

  constructor(message: string, at?: number) {
    super(message);
    this.at = at;
  }
}

export function fail(message: string, at?: number): never {
  throw new StarlarkError(message, at);
}
